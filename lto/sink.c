#include "lto/sink.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fs_say(const struct fs_sink *sink, enum fs_severity severity, const char *format, ...) {
  char *message;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  sink->emit(sink->context, severity, length < 0 ? format : message);
  if (length >= 0)
    free(message);
}
