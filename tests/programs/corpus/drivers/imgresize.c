/* stb_image_resize: an RGB thumbnail, an sRGB RGBA mip level and an enlarged
 * grey mask.  usage: imgresize IN.ppm */
#include "common.h"
#include "stb_image_resize.h"

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: imgresize IN.ppm");
  int w, h;
  unsigned char *rgb = read_ppm(argv[1], &w, &h);
  unsigned char *rgba = with_channels(rgb, (size_t)w * h, 4);
  unsigned char *grey = with_channels(rgb, (size_t)w * h, 1);
  unsigned char *out = xmalloc((size_t)w * h * 4);

  if (!stbir_resize_uint8(rgb, w, h, 0, out, w / 3, h / 3, 0, 3))
    die("resize failed");
  report("thumbnail", checksum(0, out, (size_t)(w / 3) * (h / 3) * 3));
  if (!stbir_resize_uint8_srgb(rgba, w, h, 0, out, w / 2, h / 2, 0, 4, 3, 0))
    die("resize failed");
  report("mip", checksum(0, out, (size_t)(w / 2) * (h / 2) * 4));
  if (!stbir_resize_uint8(grey, w, h, 0, out, w * 3 / 2, h * 3 / 2, 0, 1))
    die("resize failed");
  report("mask", checksum(0, out, (size_t)(w * 3 / 2) * (h * 3 / 2)));
  return 0;
}
