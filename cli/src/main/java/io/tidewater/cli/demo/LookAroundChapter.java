package io.tidewater.cli.demo;

import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Prints commands that can be pasted into a shell in the current directory. */
final class LookAroundChapter implements Chapter {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./][\\w./-]*");

  @Override
  public String title() {
    return "Look around";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws URISyntaxException {
    String launcher = launcher();
    String file = word(stage.folder().pipelineFile());
    String home = word(stage.folder().root());
    narrator.say("%s status %s --home %s", launcher, file, home);
    narrator.say("%s scan %s --home %s | head -n 5", launcher, file, home);
    narrator.say("%s peek %s dead --home %s", launcher, file, home);
    narrator.say("%s peek %s late --home %s", launcher, word(stage.folder().rollupFile()), home);
    narrator.say("%s status %s --home %s", launcher, word(stage.folder().viewFile()), home);
  }

  /** The script of the package or checkout, in whose {@code lib} or {@code cli/target} this is. */
  private static String launcher() throws URISyntaxException {
    Path code = Path.of(Demo.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Stream.of("../../bin/tidewater", "../../../tidewater")
        .map(script -> code.resolve(script).normalize())
        .filter(Files::isRegularFile)
        .findFirst()
        .map(LookAroundChapter::word)
        .orElse("tidewater");
  }

  private static String word(Path path) {
    Path here = Path.of("").toAbsolutePath();
    String text = path.startsWith(here) ? "./" + here.relativize(path) : path.toString();
    return PLAIN_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
