package levee.proxy.query;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.StatementForm;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/** The latest verdicts of each kind, in bounded memory. Thread-safe. */
public final class RecentVerdicts {
  private static final int KEPT = 64;

  /** A verdict, as the API gives it and as a refusal is saved. What is not known is null. */
  public record Entry(
      @Nullable String id,
      long atMs,
      String verdict,
      String reason,
      String client,
      @Nullable String table,
      @Nullable String sql,
      @Nullable String form,
      @Nullable String formId,
      @Nullable Long fromMs,
      @Nullable Long toMs,
      @Nullable Long predictedRows,
      @Nullable Long actualRows,
      @Nullable Long predictedBytes,
      @Nullable Long availableBytes,
      @Nullable String node,
      @Nullable String message) {}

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

  // Apart, or the many answers would push the few others out at once.
  private final Ring answers = new Ring();
  private final Ring sliced = new Ring();
  private final RefusalHistory refusals;

  public RecentVerdicts(RefusalHistory refusals, InstantSource wall) {
    this.refusals = refusals;
    this.wall = wall;
  }

  /** A node has replied to an admitted SELECT. */
  void answered(Origin origin, String table, long rows) {
    long atMs = wall.millis();
    if (origin.sql() != null && Origin.isLong(origin.sql())) {
      // Its scan may be as large as its text, and is not to be kept.
      Entry entry = entry(null, atMs, "admit", origin, table, rows, null);
      answers.add(() -> entry);
    } else {
      answers.add(() -> entry(null, atMs, "admit", origin, table, rows, null));
    }
  }

  /** The verdict is to slice, really or in observe mode. */
  void sliced(String verdict, Origin origin, Refusal cause) {
    Entry entry = entry(null, wall.millis(), verdict, origin, cause.table(), null, cause);
    sliced.add(() -> entry);
  }

  /** The verdict is to refuse, really or in observe mode. Returns the entry, with its new id. */
  Entry refused(String verdict, Origin origin, Refusal refusal) {
    Entry entry =
        entry(refusals.newId(), wall.millis(), verdict, origin, refusal.table(), null, refusal);
    refusals.add(entry);
    return entry;
  }

  private static Entry entry(
      @Nullable String id,
      long atMs,
      String verdict,
      Origin origin,
      @Nullable String table,
      @Nullable Long actualRows,
      @Nullable Refusal refusal) {
    StatementForm form = origin.form();
    Size size = origin.size();
    TimeRange range = size == null ? null : size.scan().range();
    Refusal.Figures figures = refusal == null ? null : refusal.figures();
    if (figures == null) {
      figures = new Refusal.Figures(size == null ? null : size.price().bytes(), null);
    }
    return new Entry(
        id,
        atMs,
        verdict,
        refusal == null ? "answered" : refusal.reason().label(),
        origin.client().getHostAddress(),
        Origin.shortened(table),
        origin.sql() == null ? null : Origin.shortened(origin.sql()),
        form == null ? null : form.text(),
        form == null ? null : form.id(),
        range == null ? null : range.fromMs(),
        range == null ? null : range.toMs(),
        size == null || size.rows().isGuess() ? null : size.rows().estimate(),
        actualRows,
        figures.predictedBytes(),
        figures.availableBytes(),
        origin.node() == null ? null : origin.node().toString(),
        refusal == null ? null : refusal.text());
  }

  /** Newest first. */
  public List<Entry> recent() {
    return Stream.of(refusals.latest(KEPT).stream(), sliced.entries(), answers.entries())
        .flatMap(entries -> entries)
        .sorted(Comparator.comparingLong(Entry::atMs).reversed())
        .toList();
  }
}
