package levee.proxy.state;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The envelope that every format shares: a magic word, the format's number, the body, and a CRC-32C
 * of all before it. The checksum comes first in reading, so damage is never taken for a new format.
 */
final class StateFile {
  private static final String MAGIC = "LEVEE-STATE\n";
  private static final int HEAD_BYTES = MAGIC.length() + Integer.BYTES;

  private final Path path;

  /** Writes a body. */
  @FunctionalInterface
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The file was read, and is not a whole state file. */
  static final class DamagedException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedException(String problem) {
      super(problem);
    }
  }

  StateFile(Path path) {
    this.path = path;
  }

  Path path() {
    return path;
  }

  /** Checks the whole file, and returns its format. */
  int verify() throws IOException {
    long size = Files.size(path);
    if (size < HEAD_BYTES + Integer.BYTES) {
      throw new DamagedException("it is cut short");
    }
    CRC32C checksum = new CRC32C();
    try (var in = new DataInputStream(new CheckedInputStream(open(), checksum))) {
      if (!Arrays.equals(in.readNBytes(MAGIC.length()), MAGIC.getBytes(US_ASCII))) {
        throw new DamagedException("it is not a state file");
      }
      int format = in.readInt();
      in.skipNBytes(size - HEAD_BYTES - Integer.BYTES);
      if ((int) checksum.getValue() != in.readInt() || format < 1) {
        throw new DamagedException("its checksum is wrong");
      }
      return format;
    }
  }

  InputStream openBody() throws IOException {
    InputStream in = open();
    try {
      in.skipNBytes(HEAD_BYTES);
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private InputStream open() throws IOException {
    return new BufferedInputStream(Files.newInputStream(path), 1 << 16);
  }

  /** After a crash at any point, the file is either the old one or the new one. */
  void replace(int format, Body body) throws IOException {
    Path draft = sibling(".new");
    Files.deleteIfExists(draft);
    createPrivate(draft);
    try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      CRC32C checksum = new CRC32C();
      var out =
          new DataOutputStream(
              new CheckedOutputStream(Channels.newOutputStream(channel), checksum));
      out.writeBytes(MAGIC);
      out.writeInt(format);
      body.writeTo(out);
      out.writeInt((int) checksum.getValue());
      channel.force(true);
      Files.move(draft, path, ATOMIC_MOVE, REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** It names series, which other users of the machine need not know. */
  private static void createPrivate(Path file) throws IOException {
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } else {
      Files.createFile(file);
    }
  }

  /** Only the latest damaged file is kept. */
  Path setAside() throws IOException {
    return Files.move(path, sibling(".damaged"), REPLACE_EXISTING);
  }

  Path sibling(String suffix) {
    return path.resolveSibling(path.getFileName() + suffix);
  }
}
