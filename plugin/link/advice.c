#include "plugin/link/advice.h"

#include "plugin/link/session.h"

#include <stdio.h>

static void emit(void *context, enum fs_severity severity, const char *message) {
  const struct fs_sink *linker = context;
  if (severity == FS_WARNING)
    fprintf(stderr, "warning: " FS_MESSAGE_PREFIX "%s\n", message);
  else
    linker->emit(linker->context, severity, message);
}

struct fs_sink fs_advice_sink(const struct fs_sink *linker) {
  return (struct fs_sink){emit, (void *)linker};
}
