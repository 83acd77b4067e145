package levee.proxy.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A password or a token. Its {@code toString} never shows it. */
public final class Secret {
  private static final int MAX_FILE_BYTES = 1_000_000;

  private final String text;
  private final @Nullable Path file;

  private Secret(String text, @Nullable Path file) {
    this.text = text;
    this.file = file;
  }

  public static Secret of(String text) {
    return new Secret(text, null);
  }

  static Secret in(Path file) {
    return new Secret("", file);
  }

  Optional<Path> file() {
    return Optional.ofNullable(file);
  }

  /** A file is read at each call, since mounted secrets are rotated in place; so it may block. */
  public String read() throws IOException {
    if (file == null) {
      return text;
    }
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw new IOException(file + " is too large to be a password or a token");
    }
    return Files.readString(file).replace("\uFEFF", "").strip();
  }

  /** As {@link #read}, for a bearer token: what no HTTP header can carry is an error. */
  public String readToken() throws IOException {
    String token = read();
    // The JDK would reject some of these too, but with the token in its message.
    if (!token.matches("\\p{Graph}+")) {
      throw new IOException("the token is empty, or has spaces or characters outside ASCII");
    }
    return token;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secret that
        && text.equals(that.text)
        && Objects.equals(file, that.file);
  }

  @Override
  public int hashCode() {
    return Objects.hash(text, file);
  }

  @Override
  public String toString() {
    return "***";
  }
}
