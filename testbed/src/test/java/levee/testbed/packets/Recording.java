package levee.testbed.packets;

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
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;

/** A conversation with a real node, as rounds: requests sent in one write, and their replies. */
record Recording(List<List<Step>> rounds) {
  private static final Path FOLDER = Path.of("../fixtures/conversations");

  /** A request and every frame of its reply. */
  static final class Step {
    final ByteBuf request;
    final List<ByteBuf> replies = new ArrayList<>();
    boolean closes;

    private Step(ByteBuf request) {
      this.request = request;
    }
  }

  static List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .map(file -> file.getFileName().toString().replace(".jsonl", ""))
          .sorted()
          .toList();
    }
  }

  static Recording load(String name) throws IOException {
    ObjectMapper json = new ObjectMapper();
    List<List<Step>> rounds = new ArrayList<>();
    List<Step> round = List.of();
    boolean answered = true;
    for (String line : Files.readAllLines(FOLDER.resolve(name + ".jsonl"))) {
      JsonNode entry = json.readTree(line);
      if (entry.path("closed").asBoolean()) {
        round.get(round.size() - 1).closes = true;
        continue;
      }
      ByteBuf frame = Unpooled.wrappedBuffer(HexFormat.of().parseHex(entry.get("hex").asText()));
      boolean fromClient = entry.get("from").asText().equals("client");
      if (fromClient && answered) {
        round = new ArrayList<>();
        rounds.add(round);
      }
      if (fromClient) {
        round.add(new Step(frame));
      } else {
        answeredBy(frame, round).replies.add(frame);
      }
      answered = !fromClient;
    }
    return new Recording(rounds);
  }

  /** Riak lets a pong overtake a stream; all other replies are in order. */
  private static Step answeredBy(ByteBuf reply, List<Step> round) {
    boolean pong = Frames.code(reply) == MessageCode.PONG;
    List<Step> candidates =
        round.stream()
            .filter(
                step ->
                    round.size() == 1 || pong == (Frames.code(step.request) == MessageCode.PING))
            .toList();
    return candidates.stream()
        .filter(step -> step.replies.isEmpty())
        .findFirst()
        .orElse(candidates.get(0));
  }

  List<Step> steps() {
    return rounds.stream().flatMap(List::stream).toList();
  }
}
