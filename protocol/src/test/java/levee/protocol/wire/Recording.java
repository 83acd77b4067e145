package levee.protocol.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** One conversation with a real node. Each frame's note was written by an independent decoder. */
public record Recording(String name, List<Line> requests, List<Line> replies) {
  private static final Path FOLDER = Path.of("../fixtures/conversations");

  /** A frame, with the recorder's description of it. */
  public record Line(String hex, String note) {
    public ByteBuf frame() {
      return Unpooled.wrappedBuffer(HexFormat.of().parseHex(hex));
    }
  }

  public static List<Recording> all() throws IOException {
    List<Recording> recordings = new ArrayList<>();
    try (Stream<Path> files = Files.list(FOLDER)) {
      for (Path file : files.sorted().toList()) {
        recordings.add(named(file.getFileName().toString().replace(".jsonl", "")));
      }
    }
    return recordings;
  }

  public static Recording named(String name) throws IOException {
    Recording recording = new Recording(name, new ArrayList<>(), new ArrayList<>());
    ObjectMapper json = new ObjectMapper();
    for (String text : Files.readAllLines(FOLDER.resolve(name + ".jsonl"))) {
      JsonNode line = json.readTree(text);
      if (line.has("hex")) {
        boolean fromClient = line.get("from").asText().equals("client");
        (fromClient ? recording.requests : recording.replies)
            .add(new Line(line.get("hex").asText(), line.get("note").asText()));
      }
    }
    return recording;
  }

  @Override
  public String toString() {
    return name;
  }
}
