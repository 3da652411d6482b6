/* The run-time's side of the profile's file.
 *
 * A thread claims a recording with a lock on its first byte, and the next thread to claim it goes
 * on from the counts that are there. So the file grows with the threads that run at once, and not
 * with the runs. The locks belong to the open file, which the mapping keeps open: the program sees
 * no descriptor of ours, and the kernel gives up the claim however the process ends. */
#include "lto/profile/data/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Past either, further threads share a recording, and lose the counts in which they collide. */
enum { MOST_RECORDINGS = 256, MOST_RECORDED_BYTES = 1 << 29 };

extern char **libc_environment __asm__("__environ") __attribute__((weak));

/* ---- The path ---- */

static const char *after(const char *text, const char *prefix) {
  while (*prefix)
    if (*text++ != *prefix++)
      return NULL;
  return text;
}

/* The kernel makes a set-user-ID program undumpable, and such a one must not trust its caller. */
static const char *path_in_environment(void) {
  char **variable = &libc_environment ? libc_environment : NULL;
  for (const char *value; variable && *variable; variable++)
    if ((value = after(*variable, "FUNCSPEC_PROFILE=")))
      return *value && CALL(PRCTL, PR_GET_DUMPABLE) == 1 ? value : NULL;
  return NULL;
}

/* The path is fixed at the first call, before the program can change its directory or environment.
 * A path that is cut off here is still too long to open. */
static const char *profile_path(void) {
  static _Atomic(const char *) settled;
  if (settled)
    return settled;
  const char *given = path_in_environment();
  char *path = given ? map_zeros(NULL, PATH_MAX + 1) : NULL;
  if (!path)
    return settled = after(plan.marked_path, FS_INSTRUMENTED_MARK);
  long length = *given == '/' ? 0 : CALL(GETCWD, path, PATH_MAX);
  if (length > 0)
    path[length - 1] = '/';
  for (char *end = path + (length > 0 ? length : 0); *given && end < path + PATH_MAX;)
    *end++ = *given++;
  return settled = path;
}

/* ---- Errors ---- */

/* Writing past it would end the process with SIGXFSZ. */
static uint64_t file_size_limit(void) {
  uint64_t limits[2];
  return CALL(PRLIMIT, 0, RLIMIT_FSIZE, NULL, limits) ? UINT64_MAX : limits[0];
}

static void print(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  CALL(WRITE, STDERR_FILENO, text, length);
}

void fs_complain(const char *reason) {
  if (file_size_limit() != UINT64_MAX && CALL(LSEEK, STDERR_FILENO, 0, SEEK_CUR) >= 0)
    return; /* standard error is a file, and may be at the limit */
  print("funcspec: error: cannot add this run to ");
  print(profile_path());
  print(": ");
  print(reason);
  print("\n");
}

static const char *explain(long result) {
  if (result == -ENOENT || result == -ENOTDIR)
    return "No such file or directory";
  if (result == -EACCES || result == -EPERM || result == -EROFS)
    return "Permission denied";
  if (result == -EISDIR || result == -ESPIPE || result == -EINVAL)
    return "not a regular file";
  if (result == -ENODEV)
    return "its file system cannot map it into memory";
  return result == -EFBIG    ? "it would pass the limit on the size of files"
         : result == -ENOSPC ? "No space left on device"
                             : "it cannot be written";
}

/* ---- The file ---- */

/* False if another thread has the byte. On a file system with no locks, all threads share. */
static bool lock_byte(long file, long command, short type, uint64_t offset) {
  struct flock lock;
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = (off_t)offset;
  lock.l_len = 1;
  lock.l_pid = 0;
  long result = CALL(FCNTL, file, command, &lock);
  return result != -EAGAIN && result != -EACCES;
}

/* Returns 0 or an error. */
static long put(long file, const void *bytes, uint64_t size, uint64_t offset) {
  if (offset + size > file_size_limit())
    return -EFBIG;
  long written = CALL(PWRITE, file, bytes, size, offset);
  return written < 0 ? written : (uint64_t)written == size ? 0 : -ENOSPC;
}

/* Finds where the file's body ends. An empty file first becomes a profile of no functions. */
static const char *find_body_end(long file, uint64_t *body_end) {
  static const char empty[] =
      FS_PROFILE_MAGIC "\2\0\0\0\1\0\0\0\0\0\0\0\xdf\xb7\x01\x86\x4c\xbd\x63\xaf";
  struct __attribute__((packed)) {
    char magic[FS_PROFILE_VERSION_AT];
    uint32_t version;
    uint64_t length, checksum;
  } header;
  long size = CALL(LSEEK, file, 0, SEEK_END), error = size ? 0 : put(file, empty, sizeof empty, 0);
  if (size < 0 || error)
    return explain(error ? error : size);
  if (CALL(PREAD, file, &header, sizeof header, 0) != sizeof header ||
      !after(header.magic, FS_PROFILE_MAGIC))
    return "not a funcspec profile";
  if (header.version != FS_PROFILE_VERSION && header.version != FS_RECORDING_VERSION)
    return "the profile's format version is not 1 or 2";
  if (size && header.length > (uint64_t)size - sizeof header)
    return FS_PROFILE_CUT_SHORT;
  *body_end = sizeof header + header.length;
  return NULL;
}

/* The blocks are reserved now, since a store to a mapping on a full disk would end the process. The
 * recording is part of the file once the last write has been made. */
static long append_recording(long file, uint64_t body_end, uint64_t at) {
  static const uint32_t version = FS_RECORDING_VERSION;
  uint64_t outline_at = at + fs_outline_offset(&plan.recording),
           end = outline_at + plan.recording.outline_bytes;
  long error = fs_page_end(end) > file_size_limit()
                   ? -EFBIG
                   : put(file, &version, sizeof version, FS_PROFILE_VERSION_AT);
  if (!error) /* a process may have died while it appended */
    error = CALL(FTRUNCATE, file, at);
  if (!error)
    error = CALL(FTRUNCATE, file, fs_page_end(end));
  if (!error && CALL(FALLOCATE, file, 0, at, end - at) == -ENOSPC)
    error = -ENOSPC;
  if (!error)
    error = put(file, plan.outline, plan.recording.outline_bytes, outline_at);
  if (!error)
    error = put(file, &plan.recording, sizeof plan.recording, at);
  if (!error)
    return put(file, &end, sizeof end, body_end);
  if (error == -ENOSPC) /* the program may need what little was reserved */
    CALL(FTRUNCATE, file, at);
  return error;
}

/* Sets `at` to a recording for this thread. */
static const char *find_recording(long file, uint64_t body_end, uint64_t *at) {
  uint64_t end = 0, fitting = 0, size = (uint64_t)CALL(LSEEK, file, 0, SEEK_END);
  CALL(PREAD, file, &end, sizeof end, body_end);
  if (end > size)
    return FS_PROFILE_CUT_SHORT;
  for (*at = fs_page_end(body_end + sizeof end); *at < end;) {
    struct fs_recording found;
    if (CALL(PREAD, file, &found, sizeof found, *at) != sizeof found || found.count_words > end ||
        found.outline_bytes > end || *at + fs_outline_offset(&found) + found.outline_bytes > end)
      return FS_PROFILE_MALFORMED;
    bool fits = found.outline_hash == plan.recording.outline_hash &&
                found.count_words == plan.recording.count_words;
    fitting += fits;
    if (fits && (lock_byte(file, F_OFD_SETLK, F_WRLCK, *at) || fitting >= MOST_RECORDINGS ||
                 fitting * fs_outline_offset(&found) >= MOST_RECORDED_BYTES))
      return NULL;
    *at = fs_page_end(*at + fs_outline_offset(&found) + found.outline_bytes);
  }
  lock_byte(file, F_OFD_SETLK, F_WRLCK, *at);
  long error = append_recording(file, body_end, *at);
  return error ? explain(error) : NULL;
}

static const char *claim(struct fs_recording *address) {
  long file =
      CALL(OPENAT, AT_FDCWD, profile_path(), plan.kernel.o_creat | O_RDWR | O_CLOEXEC, 0666);
  if (file < 0)
    return explain(file);
  uint64_t body_end = 0, at = 0;
  lock_byte(file, F_OFD_SETLKW, F_WRLCK, 0); /* threads take turns from here */
  const char *error = find_body_end(file, &body_end);
  if (!error)
    error = find_recording(file, body_end, &at);
  lock_byte(file, F_OFD_SETLK, F_UNLCK, 0);
  long mapped = error ? 0
                      : CALL(MMAP, address, mapped_bytes(), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_FIXED, file, at);
  CALL(CLOSE, file);
  return mapped < 0 ? explain(mapped) : error;
}

/* Signals are blocked meanwhile. A handler in another instrumented library would wait for ever for
 * the lock that its own thread holds. */
const char *fs_claim_recording(struct fs_recording *address) {
  static const uint64_t all[] = {UINT64_MAX, UINT64_MAX};
  uint64_t blocked[2];
  long refused = CALL(SIGPROCMASK, plan.kernel.sig_setmask, all, blocked, plan.kernel.sigset_bytes);
  const char *error = claim(address);
  if (!refused)
    CALL(SIGPROCMASK, plan.kernel.sig_setmask, blocked, NULL, plan.kernel.sigset_bytes);
  return error;
}
