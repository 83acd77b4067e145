package levee.testbed.bench;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Puts;
import levee.testbed.client.RiakConnection;

/** Makes the lists of calls that the load goes round, with the replies that a node gave them. */
final class Scripts {
  static final int SMALL_ROWS = 10;
  static final int PUT_ROWS = 100;

  private final RiakConnection node;
  private final Consumer<Call> listener;
  private final SplittableRandom random = new SplittableRandom(1);

  /** The listener is told of each call that a front may send to its backend. */
  Scripts(RiakConnection node, Consumer<Call> listener) {
    this.listener = listener;
    this.node = node;
  }

  /** No two have the same series and bounds. */
  List<Call> small(Encoding encoding, int count) throws IOException {
    int starts = Gauges.STATION_ROWS - SMALL_ROWS;
    List<Call> calls = new ArrayList<>();
    for (int place : random.ints(0, Gauges.STATIONS * starts).distinct().limit(count).toArray()) {
      calls.add(call(Gauges.query(encoding, place / starts, place % starts, SMALL_ROWS)));
    }
    return calls;
  }

  /** Each series' next rows in turn, after those that the queries read. */
  List<Call> puts(Encoding encoding, int count) throws IOException {
    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int first = Gauges.STATION_ROWS + i / Gauges.STATIONS * PUT_ROWS;
      var rows = Gauges.rows(i % Gauges.STATIONS, first, PUT_ROWS);
      ByteBuf put =
          encoding == Encoding.TTB
              ? Puts.ttb("bench", rows)
              : Puts.protobuf("bench", rows, Gauges.TYPES);
      calls.add(call(put));
    }
    return calls;
  }

  List<Call> large(Encoding encoding, int rows) throws IOException {
    return List.of(large(encoding, 0, rows));
  }

  /** In each encoding: 89% small queries, 10% puts, and 1% queries of 2,000 rows. */
  List<Call> mixed() throws IOException {
    List<Call> calls = new ArrayList<>();
    for (Encoding encoding : Encoding.values()) {
      calls.addAll(small(encoding, 890));
      calls.addAll(puts(encoding, 100));
      for (int i = 0; i < 10; i++) {
        calls.add(large(encoding, 1000 * i, 2000));
      }
    }
    Collections.shuffle(calls, new Random(1));
    return calls;
  }

  /** Replies that bloat their connection on a node: 600 rows in protobuf, and 5,000 in TTB. */
  List<Call> medium() throws IOException {
    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      calls.add(large(Encoding.PROTOBUF, 1000 * i, 600));
      calls.add(large(Encoding.TTB, 1000 * i, 5000));
    }
    return calls;
  }

  private Call large(Encoding encoding, int firstRow, int rows) throws IOException {
    // Levee asks for many rows in TTB, whatever the client speaks.
    Call inTtb = call(Gauges.query(Encoding.TTB, Gauges.LONG_STATION, firstRow, rows));
    return encoding == Encoding.TTB
        ? inTtb
        : call(Gauges.query(encoding, Gauges.LONG_STATION, firstRow, rows));
  }

  private Call call(ByteBuf request) throws IOException {
    Call call = Call.recorded(node, request);
    listener.accept(call);
    return call;
  }
}
