/* Names for a body's slots that stay the same from link to link. A cell and the loads of it share
 * one. */
#ifndef FUNCSPEC_PROFILE_KEYS_H
#define FUNCSPEC_PROFILE_KEYS_H

#include "lto/ir/body.h"

struct fs_slot_keys {
  const struct fs_body *body;
  uint64_t *of_nodes;
  struct fs_map first_loads; /* by address */
};
struct fs_slot_keys fs_slot_keys(const struct fs_body *body, struct fs_arena *arena);
uint64_t fs_slot_key(const struct fs_slot_keys *keys, fs_id slot);

#endif
