package levee.testbed.evaluation;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;

/** One SVG plot with linear axes. Chart libraries need AWT's fonts, which servers often lack. */
final class Chart {
  private static final int LEFT = 70;
  private static final int RIGHT = 540;
  private static final int TOP = 45;
  private static final int BOTTOM = 345;

  record Point(double x, double y) {}

  record Axis(String title, double min, double max, double step, DoubleFunction<String> label) {
    /** From a round number at or below {@code least} to one at or above {@code most}. */
    static Axis numbers(String title, double least, double most) {
      double range = Math.max(most - least, 1e-3);
      double power = Math.pow(10, Math.floor(Math.log10(range / 6)));
      double step =
          power * DoubleStream.of(1, 2, 5).filter(m -> range / (m * power) <= 6).min().orElse(10);
      return new Axis(
          title,
          Math.floor(least / step) * step,
          Math.ceil((least + range) / step - 1e-9) * step,
          step,
          v -> new BigDecimal(v, new MathContext(6)).stripTrailingZeros().toPlainString());
    }

    private double share(double value) {
      return (value - min) / (max - min);
    }

    private DoubleStream ticks() {
      return DoubleStream.iterate(
              Math.ceil(min / step - 1e-9), i -> i * step <= max + step / 1e6, i -> i + 1)
          .map(i -> i * step);
    }
  }

  private final StringBuilder svg = new StringBuilder();
  private final Axis across;
  private final Axis up;
  private int legendY = TOP + 10;

  Chart(String title, Axis across, Axis up) {
    this.across = across;
    this.up = up;
    draw(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 400' font-family='sans-serif' font-size='12'>");
    draw("<rect width='760' height='400' fill='white'/>");
    draw("<text x='%d' y='25' font-size='15' font-weight='bold'>%s</text>", LEFT, title);
    for (double tick : up.ticks().toArray()) {
      draw("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y(tick), RIGHT);
      text(LEFT - 6, y(tick) + 4, "end", up.label().apply(tick));
    }
    for (double tick : across.ticks().toArray()) {
      draw("<path d='M%.1f %dv5' stroke='#555'/>", x(tick), BOTTOM);
      text(x(tick), BOTTOM + 18, "middle", across.label().apply(tick));
    }
    draw("<path d='M%d %dV%dH%d' stroke='#555' fill='none'/>", LEFT, TOP, BOTTOM, RIGHT);
    text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "middle", across.title());
    draw(
        "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>%s</text>",
        (TOP + BOTTOM) / 2, up.title());
  }

  Chart bars(String color, List<Point> points) {
    double width = 0.8 * (x(1) - x(0));
    for (Point p : points) {
      draw(
          "<path d='M%.1f %dV%.1f' stroke='%s' stroke-width='%.1f'/>",
          x(p.x()), BOTTOM, y(p.y()), color, width);
    }
    return this;
  }

  Chart line(String name, String color, boolean dashed, List<Point> points) {
    String stroke =
        "fill='none' stroke-width='2' stroke='%s' stroke-dasharray='%s'"
            .formatted(color, dashed ? "6 4" : "none");
    var path = new StringBuilder();
    points.forEach(p -> path.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(p.x()), y(p.y()))));
    draw("<polyline points='%s' %s/>", path, stroke);
    draw("<path d='M%d %dh20' %s/>", RIGHT + 15, legendY, stroke);
    return legend(name);
  }

  Chart dots(String name, String color, double radius, List<Point> points) {
    if (points.isEmpty()) {
      return this;
    }
    String dot = "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='%s' fill-opacity='0.7'/>";
    points.forEach(p -> draw(dot, x(p.x()), y(p.y()), radius, color));
    draw(dot, RIGHT + 25.0, (double) legendY, radius, color);
    return legend(name);
  }

  String svg() {
    return svg + "</svg>\n";
  }

  private Chart legend(String name) {
    text(RIGHT + 42, legendY + 4, "start", name);
    legendY += 20;
    return this;
  }

  private void text(double x, double y, String anchor, String text) {
    draw("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, text);
  }

  private double x(double value) {
    return LEFT + across.share(value) * (RIGHT - LEFT);
  }

  private double y(double value) {
    return BOTTOM - up.share(value) * (BOTTOM - TOP);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void draw(String pattern, Object... values) {
    svg.append(String.format(Locale.ROOT, pattern, values)).append('\n');
  }
}
