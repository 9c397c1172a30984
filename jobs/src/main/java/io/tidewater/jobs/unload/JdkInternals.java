package io.tidewater.jobs.unload;

import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Reads what the JDK keeps private. Flink opens these packages for its own sake. */
final class JdkInternals {

  List<Thread> shutdownHooks() throws ReflectiveOperationException {
    Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
    // The JDK's own lock. There is no map once the JVM is shutting down.
    synchronized (registry) {
      return field(registry, "hooks").get(null) instanceof Map<?, ?> hooks
          ? hooks.keySet().stream().map(Thread.class::cast).toList()
          : List.of();
    }
  }

  /** The Runnable that a thread was made with. */
  @Nullable Object task(Thread thread) throws ReflectiveOperationException {
    if (Runtime.version().feature() < 19) {
      return field(Thread.class, "target").get(thread);
    }
    Object holder = field(Thread.class, "holder").get(thread);
    return holder == null ? null : get(holder, "task");
  }

  @Nullable ThreadPoolExecutor pool(Thread thread) throws ReflectiveOperationException {
    Object task = task(thread);
    return task != null
            && task.getClass().getName().equals(ThreadPoolExecutor.class.getName() + "$Worker")
        ? (ThreadPoolExecutor) get(task, "this$0")
        : null;
  }

  /** Each entry refers to its ThreadLocal, and has a field {@code value}. */
  List<Reference<?>> threadLocals(Thread thread) throws ReflectiveOperationException {
    Object map = field(Thread.class, "threadLocals").get(thread);
    return map != null && get(map, "table") instanceof Reference<?>[] table
        ? Arrays.stream(table).filter(Objects::nonNull).toList()
        : List.of();
  }

  @Nullable Object get(Object owner, String name) throws ReflectiveOperationException {
    return field(owner.getClass(), name).get(owner);
  }

  Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
