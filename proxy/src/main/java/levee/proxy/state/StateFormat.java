package levee.proxy.state;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import levee.model.cost.LearnedPeaks;
import levee.model.cost.PeaksByRelease;
import levee.model.density.DensityIndex;
import levee.model.density.Saved;
import levee.model.density.Span;
import levee.protocol.schema.RiakVersion;

/**
 * The body of a state file of format 1, in protobuf's scalar encodings. Series are streamed, so
 * neither saving nor loading holds a second copy of the index.
 *
 * <pre>
 * peaks   JSON: those of Riak TS 1.5.2, and then, if there are any, later versions' by release
 * tables  count, then each: name, definition, quantum, unused (two doubles, boolean), groupings
 * series  each: its table's number from 1, key, row width, span count, spans; then 0
 * span    width, rows, expiry in seconds, unused (integer, boolean), written, deleted
 * </pre>
 *
 * <p>Levee 0.1.0 reads only the first JSON value, so it opens a file that has the second.
 */
final class StateFormat {
  static final int VERSION = 1;

  private static final TypeReference<Map<String, LearnedPeaks>> BY_RELEASE =
      new TypeReference<>() {};

  private final ObjectMapper json = new ObjectMapper();

  void write(OutputStream stream, DensityIndex index, Map<RiakVersion, LearnedPeaks> peaks)
      throws IOException {
    CodedOutputStream out = CodedOutputStream.newInstance(stream, 1 << 16);
    out.writeByteArrayNoTag(toJson(PeaksByRelease.of(peaks)));
    List<Saved.Table> tables = index.savedTables();
    Map<String, Integer> numbers = new HashMap<>();
    out.writeUInt32NoTag(tables.size());
    for (Saved.Table table : tables) {
      numbers.put(table.name(), numbers.size() + 1);
      write(out, table);
    }
    for (Iterator<Saved.Counts> all = index.savedSeries().iterator(); all.hasNext(); ) {
      Saved.Counts series = all.next();
      Integer number = numbers.get(series.table());
      if (number != null) {
        out.writeUInt32NoTag(number);
        write(out, series);
      }
    }
    out.writeUInt32NoTag(0);
    out.flush();
  }

  private byte[] toJson(PeaksByRelease peaks) throws IOException {
    var bytes = new ByteArrayOutputStream();
    bytes.write(json.writeValueAsBytes(peaks.first()));
    if (!peaks.later().isEmpty()) {
      bytes.write(json.writeValueAsBytes(peaks.later()));
    }
    return bytes.toByteArray();
  }

  private static void write(CodedOutputStream out, Saved.Table table) throws IOException {
    out.writeStringNoTag(table.name());
    out.writeStringNoTag(table.definition());
    out.writeUInt64NoTag(table.quantumMs());
    out.writeDoubleNoTag(0);
    out.writeDoubleNoTag(Double.NaN);
    out.writeBoolNoTag(false);
    out.writeUInt32NoTag(table.groupsPerRow().size());
    for (Map.Entry<String, Double> grouping : table.groupsPerRow().entrySet()) {
      out.writeStringNoTag(grouping.getKey());
      out.writeDoubleNoTag(grouping.getValue());
    }
  }

  private static void write(CodedOutputStream out, Saved.Counts series) throws IOException {
    out.writeByteArrayNoTag(series.key());
    out.writeFloatNoTag(series.rowBytes());
    out.writeUInt32NoTag(series.spans().size());
    for (Span span : series.spans()) {
      out.writeUInt64NoTag(span.endMs() - span.fromMs());
      out.writeUInt64NoTag(span.rows());
      out.writeUInt64NoTag(span.expiresAtMs() / 1000);
      out.writeUInt32NoTag(0);
      out.writeBoolNoTag(false);
      out.writeUInt32NoTag(span.written());
      out.writeUInt32NoTag(span.deleted());
    }
  }

  /**
   * Fills the index, and returns the peaks.
   *
   * @throws IllegalArgumentException or an {@link IOException}, if the bytes make no sense
   */
  Map<RiakVersion, LearnedPeaks> read(InputStream stream, DensityIndex index, long nowMs)
      throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(stream);
    Map<RiakVersion, LearnedPeaks> peaks = fromJson(in.readByteArray()).byVersion();
    List<String> tables = new ArrayList<>();
    for (int left = in.readUInt32(); left > 0; left--) {
      Saved.Table table = readTable(in);
      index.restore(table);
      tables.add(table.name());
    }
    for (int number = in.readUInt32(); number != 0; number = in.readUInt32()) {
      if (number < 0 || number > tables.size()) {
        throw new IOException("a series belongs to no table");
      }
      index.restore(readSeries(in, tables.get(number - 1)), nowMs);
      in.resetSizeCounter();
    }
    return peaks;
  }

  private PeaksByRelease fromJson(byte[] bytes) throws IOException {
    try (JsonParser values = json.createParser(bytes)) {
      LearnedPeaks first = json.readValue(values, LearnedPeaks.class);
      Map<String, LearnedPeaks> later =
          values.nextToken() == null ? Map.of() : json.readValue(values, BY_RELEASE);
      if (first == null || later == null) {
        throw new IOException("the peaks are missing");
      }
      return new PeaksByRelease(first, later);
    }
  }

  private static Saved.Table readTable(CodedInputStream in) throws IOException {
    String name = in.readString();
    String definition = in.readString();
    long quantumMs = in.readUInt64();
    in.skipRawBytes(2 * Double.BYTES);
    in.readBool();
    return new Saved.Table(name, definition, quantumMs, readGroupings(in));
  }

  private static Map<String, Double> readGroupings(CodedInputStream in) throws IOException {
    Map<String, Double> groupings = new HashMap<>();
    for (int left = in.readUInt32(); left > 0; left--) {
      groupings.put(in.readString(), in.readDouble());
    }
    return groupings;
  }

  private static Saved.Counts readSeries(CodedInputStream in, String table) throws IOException {
    byte[] key = in.readByteArray();
    float rowBytes = in.readFloat();
    List<Span> spans = new ArrayList<>();
    long fromMs = 0;
    for (int left = in.readUInt32(); left > 0 && spans.size() <= Saved.Counts.MAX_SPANS; left--) {
      long endMs = fromMs + in.readUInt64();
      long rows = in.readUInt64();
      long expiresAtMs = in.readUInt64() * 1000;
      in.readUInt32();
      in.readBool();
      // Writes made since the file was saved are not in it, so no loaded count is tracked.
      Span span =
          new Span(fromMs, endMs, rows, expiresAtMs, false, in.readUInt32(), in.readUInt32());
      spans.add(span);
      fromMs = span.endMs();
    }
    return new Saved.Counts(table, key, rowBytes, spans);
  }
}
