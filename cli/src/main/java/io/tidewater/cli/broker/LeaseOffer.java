package io.tidewater.cli.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Optional;

/** A one-line file in which the command that runs the broker tells others how to borrow it. */
record LeaseOffer(String address, LeaseTerm owner) {

  static Optional<LeaseOffer> read(Path file) throws IOException {
    try {
      String line = Files.readString(file).strip();
      return Arrays.stream(LeaseTerm.values())
          .filter(term -> line.endsWith(" " + term))
          .map(term -> new LeaseOffer(line.substring(0, line.lastIndexOf(' ')), term))
          .findAny();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  void write(Path file) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.writeString(draft, address + " " + owner + "\n");
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
