package io.tidewater.jobs.pipeline.yaml.protobuf;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ProtobufSettings;
import io.tidewater.jobs.pipeline.ProtobufSettings.Bare;
import io.tidewater.jobs.pipeline.ProtobufSettings.Follow;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.format.internal.proto.ProtoException;
import io.tidewater.operators.format.internal.proto.ProtoLinker;
import io.tidewater.operators.format.internal.protobuf.WrittenMessage;
import io.tidewater.operators.protobuf.ProtoFile;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code source.protobuf}. */
public record ProtobufOptions(Options options, Pipeline.Format format) {
  /** Whether the values are Protobuf that names its schema in a registry. */
  public boolean hasFramedValues() {
    boolean meantBare = options.stated(Option.PROTOBUF_FILE).isPresent() && !hasBareKeys();
    return hasValues() && options.stated(Option.PROTOBUF_MESSAGE).isEmpty() && !meantBare;
  }

  public boolean hasFramedKeys() {
    return hasKeys() && !hasBareKeys();
  }

  public boolean hasBareKeys() {
    return options.stated(Option.PROTOBUF_KEY_MESSAGE).isPresent();
  }

  public ProtobufSettings read(ProtoFiles files) {
    Value block = options.filled(Option.PROTOBUF).orElse(null);
    if (block == null) {
      return ProtobufSettings.NONE;
    } else if (!hasValues() && !hasKeys()) {
      if (!options.isExcused(Option.FORMAT)) {
        block.reject(
            "is only for Protobuf",
            "remove it, or set source.format to protobuf or debezium-protobuf");
      }
      return ProtobufSettings.NONE;
    }
    Follow follow = options.choice(Option.PROTOBUF_FOLLOW, Follow.class).orElse(null);
    if (follow == Follow.NUMBERS && format.isChangeLog()) {
      options
          .stated(Option.PROTOBUF_FOLLOW)
          .ifPresent(
              value ->
                  value.reject(
                      "is numbers, but a connector numbers a table's columns anew whenever they change",
                      "remove it"));
    }
    if (Stream.of(Option.PROTOBUF_FILE, Option.PROTOBUF_MESSAGE, Option.PROTOBUF_KEY_MESSAGE)
        .allMatch(option -> options.stated(option).isEmpty())) {
      return new ProtobufSettings(null, null, follow);
    }
    ProtoFile file =
        options
            .requireFilled(Option.PROTOBUF_FILE)
            .flatMap(
                value ->
                    value
                        .text(Option.PROTOBUF_FILE.example())
                        .map(name -> files.named(name, value)))
            .orElse(null);
    if (!hasBareKeys()) {
      options.require(hasValues() ? Option.PROTOBUF_MESSAGE : Option.PROTOBUF_KEY_MESSAGE);
    }
    Bare values = bare(Option.PROTOBUF_MESSAGE, hasValues(), "source.format", file);
    if (values != null) {
      checkFields(values);
    }
    return new ProtobufSettings(
        values, bare(Option.PROTOBUF_KEY_MESSAGE, hasKeys(), "source.key-format", file), follow);
  }

  private boolean hasValues() {
    return format.encoding() == SourceEncoding.PROTOBUF;
  }

  private boolean hasKeys() {
    return options
        .stated(Option.KEY_FORMAT)
        .map(
            value ->
                value.content() instanceof Value.Text word
                    && word.text().equalsIgnoreCase("protobuf"))
        .orElse(hasBareKeys() || (hasValues() && format.isChangeLog()));
  }

  private @Nullable Bare bare(
      Option option, boolean isProtobuf, String formatOption, @Nullable ProtoFile file) {
    Value value = options.stated(option).orElse(null);
    String name = value == null ? null : value.text(option.example()).orElse(null);
    if (value == null || name == null) {
      return null;
    } else if (!isProtobuf) {
      value.reject("is given, but " + formatOption + " is not protobuf", "remove one of the two");
      return null;
    } else if (file == null) {
      return null;
    }
    Set<String> known = messagesOf(file);
    String full = name.startsWith(".") ? name.substring(1) : name;
    List<String> meant =
        known.contains(full)
            ? List.of(full)
            : known.stream().filter(each -> each.endsWith("." + full)).toList();
    if (meant.size() != 1) {
      value.rejectText(
          (meant.isEmpty() ? "is no message of " : "names several messages of ") + file.name(),
          known.isEmpty()
              ? "name a file that has messages"
              : Spelling.suggest(
                  name, meant.isEmpty() ? known.stream().limit(100).toList() : meant));
      return null;
    }
    return new Bare(file, meant.get(0));
  }

  private void checkFields(Bare values) {
    ProtoFile file = values.file();
    WrittenMessage message =
        WrittenMessage.in(file.name(), file.text(), file.imports(), values.message());
    Predicate<Value> isLacking =
        field ->
            field.content() instanceof Value.Text path
                && !message.has(List.of(path.text().split("\\.", -1)));
    String remedy = "use the name that " + file.name() + " has for it";
    // No record could meet the condition, and all would be passed over in silence.
    options
        .stated(Option.WHEN_FIELD)
        .filter(isLacking)
        .ifPresent(field -> field.rejectText("is no field of " + values.message(), remedy));
    options.items(Option.DROP).stream()
        .filter(isLacking)
        .forEach(
            field ->
                field.advise(
                    "privacy.drop names "
                        + field.quoted()
                        + ", which "
                        + values.message()
                        + " lacks",
                    "if it has been renamed, " + remedy));
  }

  private static Set<String> messagesOf(ProtoFile file) {
    try {
      return ProtoLinker.link(file.name(), file.text(), file.imports()::get).messages().keySet();
    } catch (ProtoException e) {
      throw new IllegalStateException("The file was sound when it was read", e);
    }
  }
}
