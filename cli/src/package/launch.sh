# shellcheck shell=bash disable=SC2154
# Finds Java and starts the command, for the checkout's launcher and the package's alike.
# They set $root, their folder, and $needed, which says what Java to install.

fail() {
  printf 'tidewater: %s\n' "$1" >&2
  exit 1
}

[[ $root != *:* ]] || fail "Java cannot load from $root, which has a colon. Move the folder."

# In the C locale Java cannot open a path that is not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) [[ $OSTYPE == darwin* ]] || { export LC_ALL=C.UTF-8; } 2>/dev/null ;;
esac

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || fail "Cannot find $java. $needed"
[[ $("$java" -version 2>&1) =~ version\ \"(1\.)?([0-9]+) ]] || fail "Cannot run $java. $needed"
version=${BASH_REMATCH[2]}
((version >= 17)) || fail "$java is Java $version. $needed"

# Takes the class path, and then the command's arguments.
launch() {
  local classpath=$1
  shift
  local argument package subcommand='' previous=''
  for argument in "$@"; do
    if [[ $argument != -* && $previous != --home ]]; then
      subcommand=$argument
      break
    fi
    previous=$argument
  done

  # The JVM's own warnings would otherwise land among the results.
  local options=(-Xlog:disable -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr -Dfile.encoding=UTF-8)
  case $subcommand in
    '' | check | completion | peek | produce | status) options+=(-XX:TieredStopAtLevel=1) ;;
  esac
  # Java refuses to start with two collectors.
  [[ "${TIDEWATER_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}" == *-XX:+Use*GC* ]] ||
    options+=(-XX:+UseParallelGC)
  for package in java.lang java.lang.reflect java.io java.net java.nio java.text java.time java.util \
    java.util.concurrent java.util.concurrent.atomic java.util.concurrent.locks sun.nio.ch; do
    options+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  ((version < 22)) || options+=(--enable-native-access=ALL-UNNAMED)
  ((version < 23)) || options+=(--sun-misc-unsafe-memory-access=allow)

  # TIDEWATER_JAVA_OPTS is split at spaces, and not matched against file names.
  set -f
  # shellcheck disable=SC2086
  exec "$java" "${options[@]}" ${TIDEWATER_JAVA_OPTS:-} \
    -cp "$classpath${TIDEWATER_CLASSPATH:+:$TIDEWATER_CLASSPATH}" \
    io.tidewater.cli.Main "$@"
}
