package levee.proxy.query;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/** The latest verdicts, and totals by table and by client, in bounded memory. Thread-safe. */
public final class RecentVerdicts {
  private static final int KEPT = 64;
  private static final int MAX_NAMES = 1000;
  private static final int MAX_SQL_BYTES = 400;

  /** A verdict. The figures are null where there are none. */
  public record Entry(
      long atMs,
      String verdict,
      String reason,
      String client,
      @Nullable String table,
      @Nullable String sql,
      @Nullable Long predictedRows,
      @Nullable Long actualRows,
      @Nullable Long predictedBytes,
      @Nullable String message,
      @Nullable String id) {}

  /** What one table or client has been answered and refused since the start. */
  public record Total(String name, long answered, long refused, long rows) {}

  private static final class Tally {
    final LongAdder answered = new LongAdder();
    final LongAdder refused = new LongAdder();
    final LongAdder rows = new LongAdder();
  }

  /** Entries are made only when read, so that an answered query costs no text. */
  private interface Note {
    Entry entry();
  }

  private static final class Ring {
    private final AtomicReferenceArray<Note> notes = new AtomicReferenceArray<>(KEPT);
    private final AtomicInteger next = new AtomicInteger();

    void add(Note note) {
      notes.lazySet(Math.floorMod(next.getAndIncrement(), KEPT), note);
    }

    Stream<Entry> entries() {
      return IntStream.range(0, KEPT)
          .mapToObj(notes::get)
          .filter(Objects::nonNull)
          .map(Note::entry);
    }
  }

  private final InstantSource wall;

  // Apart, or the many answers would push the few refusals out at once.
  private final Ring answers = new Ring();
  private final Ring objections = new Ring();
  private final Map<String, Tally> tables = new ConcurrentHashMap<>();
  private final Map<InetAddress, Tally> clients = new ConcurrentHashMap<>();

  public RecentVerdicts(InstantSource wall) {
    this.wall = wall;
  }

  /** A node has replied to an admitted SELECT. A prediction is null where it was only a guess. */
  public void answered(
      Origin origin,
      String table,
      @Nullable Long predictedRows,
      @Nullable Long predictedBytes,
      long rows) {
    long atMs = wall.millis();
    InetAddress client = origin.client();
    ByteString sql = shortened(origin.sql());
    answers.add(
        () ->
            new Entry(
                atMs,
                "admit",
                "answered",
                client.getHostAddress(),
                table,
                text(sql),
                predictedRows,
                rows,
                predictedBytes,
                null,
                null));
    for (Tally tally : new Tally[] {tally(tables, table), tally(clients, client)}) {
      tally.answered.increment();
      tally.rows.add(rows);
    }
  }

  /** The verdict is to refuse or to slice, really or in observe mode. */
  void objected(String verdict, Origin origin, Refusal refusal, @Nullable String id) {
    String table = refusal.reason() == RefusalReason.NO_TABLE ? null : refusal.table();
    Entry entry =
        new Entry(
            wall.millis(),
            verdict,
            refusal.reason().label(),
            origin.client().getHostAddress(),
            table,
            text(shortened(origin.sql())),
            null,
            null,
            null,
            refusal.text(),
            id);
    objections.add(() -> entry);
    Function<Tally, LongAdder> column = tally -> id == null ? tally.answered : tally.refused;
    column.apply(tally(clients, origin.client())).increment();
    if (table != null) {
      column.apply(tally(tables, table)).increment();
    }
  }

  /** Newest first. */
  public List<Entry> recent() {
    return Stream.concat(objections.entries(), answers.entries())
        .sorted(Comparator.comparingLong(Entry::atMs).reversed())
        .toList();
  }

  public List<Total> topTables(int count) {
    return top(tables, name -> name, count);
  }

  public List<Total> topClients(int count) {
    return top(clients, InetAddress::getHostAddress, count);
  }

  private static <K> List<Total> top(Map<K, Tally> tallies, Function<K, String> name, int count) {
    return tallies.entrySet().stream()
        .map(
            each ->
                new Total(
                    name.apply(each.getKey()),
                    each.getValue().answered.sum(),
                    each.getValue().refused.sum(),
                    each.getValue().rows.sum()))
        .sorted(
            Comparator.comparingLong((Total total) -> total.answered() + total.refused())
                .reversed())
        .limit(count)
        .toList();
  }

  /** When the map is full, the quieter half of its names make room. */
  private static <K> Tally tally(Map<K, Tally> tallies, K key) {
    Tally known = tallies.get(key);
    if (known != null) {
      return known;
    }
    if (tallies.size() >= MAX_NAMES) {
      tallies.entrySet().stream()
          .map(
              each ->
                  Map.entry(
                      each.getKey(),
                      each.getValue().answered.sum() + each.getValue().refused.sum()))
          .sorted(Map.Entry.comparingByValue())
          .limit(MAX_NAMES / 2)
          .forEach(quiet -> tallies.remove(quiet.getKey()));
    }
    return tallies.computeIfAbsent(key, unused -> new Tally());
  }

  /** A substring would keep the whole statement in memory. */
  private static @Nullable ByteString shortened(@Nullable ByteString sql) {
    return sql == null || sql.size() <= MAX_SQL_BYTES
        ? sql
        : ByteString.copyFrom(sql.substring(0, MAX_SQL_BYTES).toByteArray())
            .concat(ByteString.copyFromUtf8("..."));
  }

  private static @Nullable String text(@Nullable ByteString sql) {
    return sql == null ? null : sql.toStringUtf8();
  }
}
