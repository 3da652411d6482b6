/* Reports as one self-contained page. Everything is drawn here, so the page reads without its
 * script, which only searches. Every string from a report passes through `escaped`. */
#include "plugin/viewer/view.h"

#include <math.h>

/* Made from page.css and page.js by the build. */
extern const char fs_report_css[], fs_report_js[];

/* The plot's frame, in SVG units. */
enum { WIDTH = 560, HEIGHT = 280, LEFT = 60, RIGHT = 530, TOP = 24, BOTTOM = 236, TICKS = 5 };

static const char *escaped(const char *raw) {
  return fs_escaped(raw, "<>&\"'", "&#%d;");
}

/* An axis runs between round numbers, in steps of 1, 2 or 5 times a power of ten. */
struct axis {
  double low, high, step;
  double from, to; /* its ends on the page */
};

static struct axis make_axis(double low, double high, double from, double to) {
  double rough = fmax((high - low) / TICKS, 1), power = pow(10, floor(log10(rough)));
  double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  low = floor(low / step) * step;
  return (struct axis){low, fmax(ceil(high / step) * step, low + step), step, from, to};
}

static double place(const struct axis *axis, double value) {
  return axis->from + (value - axis->low) / (axis->high - axis->low) * (axis->to - axis->from);
}

static double tick(const struct axis *axis, int index) {
  return axis->low + index * axis->step;
}

static void print_axes(FILE *out, const json_t *report, const struct axis *x,
                       const struct axis *y) {
  for (int i = 0; i <= TICKS + 1; i++) {
    if (tick(y, i) <= y->high)
      fprintf(out,
              "<path class=grid d='M%d %.1fH%d'/><text x=%d y=%.1f dy=4 text-anchor=end>%s</text>",
              LEFT, place(y, tick(y, i)), RIGHT, LEFT - 8, place(y, tick(y, i)),
              fs_rounded(tick(y, i)));
    if (tick(x, i) <= x->high)
      fprintf(out, "<text x=%.1f y=%d text-anchor=middle>%s</text>\n", place(x, tick(x, i)),
              BOTTOM + 18, fs_grouped((int64_t)tick(x, i)));
  }
  fprintf(out,
          "<text x=%d y=%d text-anchor=middle>Code growth in bytes</text>"
          "<text x=0 y=12>%s, in %s</text>\n",
          (LEFT + RIGHT) / 2, HEIGHT - 4, fs_wording_of(report)->title,
          fs_wording_of(report)->unit);
}

/* The link's own plan is the report itself. */
static void print_point(FILE *out, const struct axis *x, const struct axis *y, const json_t *report,
                        const json_t *plan) {
  int64_t bytes = fs_json_count(plan, plan == report ? "growth_bytes" : "bytes");
  fprintf(out, "<circle class=%s cx=%.1f cy=%.1f r=4><title>%s bytes: %s</title></circle>\n",
          plan == report ? "chosen" : "other", place(x, (double)bytes),
          place(y, fs_gain_number(report, plan)), fs_grouped(bytes),
          escaped(fs_gain_phrase(report, plan)));
}

static void print_plot(FILE *out, const json_t *report) {
  const json_t *curve = json_object_get(report, "curve");
  int64_t growth = fs_json_count(report, "growth_bytes");
  double budget = (double)fs_json_count(report, "budget_bytes");
  double gain = fs_gain_number(report, report);
  double least = fmin(0, (double)growth), most = fmax(0, (double)growth), best = gain;
  fs_each_item (point, curve) {
    least = fmin(least, (double)fs_json_count(point, "bytes"));
    most = fmax(most, (double)fs_json_count(point, "bytes"));
    best = fmax(best, fs_gain_number(report, point));
  }
  /* A budget far past the last clone would squeeze the curve into a corner. */
  bool show_budget = budget <= 3 * most;
  struct axis x = make_axis(least, show_budget ? fmax(most, budget) : most, LEFT, RIGHT);
  struct axis y = make_axis(0, best, BOTTOM, TOP);

  fprintf(out,
          "<figure><h3>Gain against budget</h3><svg viewBox='0 0 %d %d' role=img "
          "aria-label='Estimated gain against code growth'>\n",
          WIDTH, HEIGHT);
  print_axes(out, report, &x, &y);
  if (show_budget)
    fprintf(out, "<path class=budget d='M%.1f %dV%d'/><text x=%.1f y=%d dx=4>budget</text>\n",
            place(&x, budget), TOP, BOTTOM, place(&x, budget), BOTTOM - 6);
  /* Steps, since a budget between two plans buys only the smaller. */
  fprintf(out, "<path class=curve d='M%.1f %d", place(&x, least), BOTTOM);
  fs_each_item (point, curve)
    fprintf(out, "H%.1fV%.1f", place(&x, (double)fs_json_count(point, "bytes")),
            place(&y, fs_gain_number(report, point)));
  fputs("'/>\n", out);
  fs_each_item (point, curve)
    print_point(out, &x, &y, report, point);
  print_point(out, &x, &y, report, report);
  fprintf(out, "</svg><figcaption>The filled point is this link. %s</figcaption></figure>\n",
          show_budget ? "Sizes past the budget are estimates."
                      : "The budget is far to the right: it held nothing back.");
}

static void print_shares(FILE *out, const json_t *report) {
  struct fs_share shares[FS_SHARES + 2];
  fs_report_shares(report, shares);
  shares[FS_SHARES] = (struct fs_share){"growth in all", fs_json_count(report, "growth_bytes")};
  shares[FS_SHARES + 1] = (struct fs_share){"budget", fs_json_count(report, "budget_bytes")};
  double largest = 1;
  for (size_t i = 0; i < FS_COUNT(shares); i++)
    largest = fmax(largest, fabs((double)shares[i].bytes));
  fputs("<figure><h3>Where the bytes went</h3><table class=shares>\n", out);
  for (size_t i = 0; i < FS_COUNT(shares); i++)
    fprintf(out,
            "<tr class=%s><th>%s<td class=number>%s<td><div class='bar%s' style='width:%.1f%%'>"
            "</div>\n",
            i < FS_SHARES ? "part" : "total", shares[i].label, fs_grouped(shares[i].bytes),
            shares[i].bytes < 0 ? " credit" : "", 100 * fabs((double)shares[i].bytes) / largest);
  fputs("</table></figure>\n", out);
}

static void print_grid(FILE *out, const struct fs_grid *grid) {
  if (!grid->height || !grid->width)
    return;
  fprintf(out, "<div class=list><h3>%s <small>%zu</small></h3><table><thead><tr>", grid->title,
          grid->height);
  for (size_t i = 0; i < grid->cells.count; i++) {
    if (i && i % grid->width == 0)
      fputs(i == grid->width ? "<tbody>\n<tr>" : "\n<tr>", out);
    fprintf(out, "<%s%s>%s", i < grid->width ? "th" : "td",
            grid->kinds[i % grid->width] == 'n' ? " class=number" : "",
            escaped(grid->cells.items[i]));
  }
  fputs("\n</table></div>\n", out);
}

void fs_print_html(FILE *out, const json_t *reports) {
  fprintf(out,
          "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<title>funcspec: %s</title>\n<style>\n%s</style>\n"
          "<header><h1>funcspec report</h1><input type=search id=search aria-label=Search "
          "placeholder='Search functions, constants and reasons'></header>\n",
          escaped(fs_report_title(json_array_get(reports, 0))), fs_report_css);
  fs_each_item (report, reports) {
    fprintf(out, "<section><h2>%s <small>%s</small></h2><p>%s.", escaped(fs_report_title(report)),
            escaped(fs_json_text(report, "target")), escaped(fs_report_summary(report)));
    fs_each_string (note, fs_report_notes(report))
      fprintf(out, " %s", escaped(note));
    fputs("</p><div class=figures>\n", out);
    print_plot(out, report);
    print_shares(out, report);
    fputs("</div>\n", out);
    struct fs_grid grids[FS_GRIDS];
    fs_report_grids(report, grids);
    for (size_t i = 0; i < FS_GRIDS; i++)
      print_grid(out, &grids[i]);
    fputs("</section>\n", out);
  }
  fprintf(out,
          "<footer>Gains are estimates for one run. Without a profile they rank clones, "
          "and do not predict a time.</footer>\n<script>\n%s</script>\n</html>\n",
          fs_report_js);
}
