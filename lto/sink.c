#include "lto/sink.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void drop(void *context, enum fs_severity severity, const char *message) {
  (void)context, (void)severity, (void)message;
}

const struct fs_sink fs_silence = {drop, NULL};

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
