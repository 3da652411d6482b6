/* Diagnostics. The engine lives in someone else's process, so it neither prints nor exits: it
 * hands each message to a sink that its host owns. */
#ifndef FUNCSPEC_SINK_H
#define FUNCSPEC_SINK_H

#ifdef __cplusplus
extern "C" {
#endif

enum fs_severity { FS_WARNING, FS_ERROR };

struct fs_sink {
  /* The message has no prefix and no final newline. */
  void (*emit)(void *context, enum fs_severity severity, const char *message);
  void *context;
};

extern const struct fs_sink fs_silence; /* drops every message */

void fs_say(const struct fs_sink *sink, enum fs_severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif
#endif
