#include "plugin/support/support.h"

#include <string.h>

/* A longer cell pushes its own row along, and does not widen the whole column. */
enum { MAX_COLUMN_WIDTH = 44 };

struct fs_grid fs_new_grid(const char *title, const char *kinds, const char *const *headings) {
  struct fs_grid grid = {title, kinds, .width = strlen(kinds)};
  fs_append_all(&grid.cells, headings);
  return grid;
}

void fs_add_row(struct fs_grid *grid, const char *const *cells) {
  fs_append_all(&grid->cells, cells);
  grid->height++;
}

static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xC0) != 0x80; /* UTF-8 continuation bytes take no room */
  return width;
}

static const char *shortened(const char *names) {
  const char *rest = ", ...", *end = strstr(names, ", ");
  if (!end || width_of(names) <= MAX_COLUMN_WIDTH)
    return names;
  for (const char *next;
       (next = strstr(end + 1, ", ")) && next - names + strlen(rest) <= MAX_COLUMN_WIDTH;)
    end = next;
  return fs_sprintf("%.*s%s", (int)(end - names), names, rest);
}

/* Row 0 is the heading. */
static const char *cell(const struct fs_grid *grid, size_t row, size_t column) {
  const char *text = grid->cells.items[row * grid->width + column];
  return grid->kinds[column] == 'l' ? shortened(text) : text;
}

/* 0 for a column that has nothing to show. */
static int column_width(const struct fs_grid *grid, size_t column) {
  int widest = width_of(cell(grid, 0, column));
  bool used = false;
  for (size_t row = 1; row <= grid->height; row++) {
    int width = width_of(cell(grid, row, column));
    used |= width > 0;
    if (width > widest && width <= MAX_COLUMN_WIDTH)
      widest = width;
  }
  return used && grid->kinds[column] != '-' ? widest : 0;
}

void fs_print_grid(FILE *out, const struct fs_grid *grid) {
  if (!grid->height)
    return;
  int *widths = fs_allocate(grid->width, sizeof *widths);
  for (size_t column = 0; column < grid->width; column++)
    widths[column] = column_width(grid, column);
  if (grid->title)
    fprintf(out, "\n%s\n", grid->title);
  for (size_t row = 0; row <= grid->height; row++) {
    int owed = grid->title ? 0 : -2; /* spaces, written only if something follows them */
    for (size_t column = 0; column < grid->width; column++) {
      const char *text = cell(grid, row, column);
      int slack = widths[column] > width_of(text) ? widths[column] - width_of(text) : 0;
      if (!widths[column])
        continue;
      owed += 2 + (grid->kinds[column] == 'n' ? slack : 0);
      if (*text) {
        fprintf(out, "%*s%s", owed, "", fs_printable(text));
        owed = 0;
      }
      owed += grid->kinds[column] == 'n' ? 0 : slack;
    }
    fputc('\n', out);
  }
}
