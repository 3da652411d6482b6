/* Temporary objects are real files ending in .o, because linker scripts match on that. */
#include "plugin/gold/objects.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct object {
  struct object *next;
  bool temporary;
  char path[];
};

/* Never freed: a linker may keep the paths until it exits. */
static struct object *objects;

static struct object *name_object(const struct fs_settings *settings, unsigned index) {
  const char *stem = settings->object_path, *tail = "";
  bool temporary = false;
  if (settings->emit_assembly) {
    stem = settings->output;
  } else if (!stem && settings->save_temps) {
    stem = settings->output;
    tail = ".lto.o";
  } else if (!stem) {
    const char *directory = getenv("TMPDIR");
    stem = directory && *directory ? directory : P_tmpdir;
    tail = "/funcspec-lto-XXXXXX.o";
    temporary = true;
  }
  size_t room = strlen(stem) + strlen(tail) + sizeof "4294967295";
  struct object *object = malloc(sizeof *object + room);
  if (!object)
    abort();
  *object = (struct object){objects, temporary};
  /* With no digits of precision, 0 prints as nothing. */
  snprintf(object->path, room, "%s%s%.0u", stem, tail, temporary ? 0 : index);
  objects = object;
  return object;
}

const char *fs_object_write(const struct fs_settings *settings, unsigned index, const char *bytes,
                            size_t size, const struct fs_sink *sink) {
  struct object *object = name_object(settings, index);
  FILE *file = NULL;
  if (object->temporary) {
    int descriptor = mkstemps(object->path, (int)strlen(".o"));
    if (descriptor >= 0)
      file = fdopen(descriptor, "wb");
  } else {
    file = fopen(object->path, "wb");
  }
  if (file) {
    bool complete = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) == 0 && complete)
      return object->path;
  }
  fs_say(sink, FS_ERROR, "cannot write %s: %s%s", object->path, strerror(errno),
         object->temporary ? "; set TMPDIR to a writable directory with room" : "");
  return NULL;
}

void fs_objects_remove_temporary(void) {
  for (struct object *object = objects; object; object = object->next)
    if (object->temporary) {
      unlink(object->path);
      object->temporary = false;
    }
}
