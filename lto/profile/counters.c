/* What flows into a block flows out of it, so the edges of a spanning tree need no counters (Knuth
 * and Stevenson). The tree takes the edges that are likely hottest.
 *
 * That law fails in a block whose call may exit, throw, longjmp or fork. Such open blocks, like
 * those that return, all count as one node, the outside, about which nothing is assumed. */
#include "lto/profile/identity.h"

static bool surely_returns(LLVMValueRef call) {
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
  return callee && LLVMGetIntrinsicID(callee) && fs_has(callee, "willreturn");
}

/* Only intrinsics are trusted to return: what is known of other callees changes with their code. */
static bool is_open(LLVMBasicBlockRef block) {
  fs_each_instruction (at, block)
    if (LLVMIsAInvokeInst(at) || (LLVMIsACallInst(at) && !surely_returns(at)))
      return true;
  return !LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
}

static void find_edges(struct fs_arena *arena, struct fs_counters *counters) {
  struct fs_map known = {0};
  for (fs_id from = 0; from < counters->blocks.count; from++) {
    struct fs_counted_block *source = &counters->blocks.at[from];
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(source->block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
      fs_id to = fs_map_get(&counters->block_ids, (uintptr_t)LLVMGetSuccessor(terminator, i));
      fs_id edge = fs_map_get(&known, fs_pair(from, to));
      if (edge == FS_NONE) {
        edge = counters->edges.count;
        fs_map_put(arena, &known, fs_pair(from, to), edge);
        fs_push(arena, counters->edges, (struct fs_counted_edge){from, to, i, 0, FS_NONE});
        source->out_degree++;
        counters->blocks.at[to].in_degree++;
      }
      counters->edges.at[edge].ways++;
      fs_push(arena, source->edges, edge);
    }
  }
}

/* A rough loop depth: how many backward edges span each block. */
static int *estimate_depths(struct fs_arena *arena, const struct fs_counters *counters) {
  int *depths = fs_new(arena, int, counters->blocks.count + 1);
  fs_each (edge, counters->edges)
    if (edge->to <= edge->from) {
      depths[edge->to]++;
      depths[edge->from + 1]--;
    }
  for (fs_id block = 1; block < counters->blocks.count; block++)
    depths[block] += depths[block - 1];
  return depths;
}

/* The outside has the number after the last block. */
static fs_id node_of(const struct fs_counters *counters, fs_id block) {
  return counters->blocks.at[block].open ? counters->blocks.count : block;
}

static fs_id root_of(fs_id *parents, fs_id node) {
  while (parents[node] != node)
    node = parents[node] = parents[parents[node]];
  return node;
}

static void choose_edges(struct fs_arena *arena, struct fs_counters *counters) {
  const int *depths = estimate_depths(arena, counters);
  fs_ranking ranking = {0};
  for (fs_id id = 0; id < counters->edges.count; id++) {
    const struct fs_counted_edge *edge = &counters->edges.at[id];
    /* A counter on a critical edge costs a jump as well. */
    bool critical = counters->blocks.at[edge->from].out_degree > 1 &&
                    counters->blocks.at[edge->to].in_degree > 1;
    int depth = fs_min(depths[edge->from], depths[edge->to]);
    fs_push(arena, ranking, (struct fs_ranked){2 * depth + critical, id});
  }
  fs_sort(ranking, fs_by_rank);

  fs_id *parents = fs_new(arena, fs_id, counters->blocks.count + 1);
  for (fs_id node = 0; node <= counters->blocks.count; node++)
    parents[node] = node;
  fs_each (ranked, ranking) {
    struct fs_counted_edge *edge = &counters->edges.at[ranked->id];
    fs_id from = root_of(parents, node_of(counters, edge->from));
    fs_id to = root_of(parents, node_of(counters, edge->to));
    parents[from] = to;
    if (from == to) {
      edge->counter = counters->count++;
      counters->hash = (counters->hash + ranked->id + 1) * 0x9e3779b97f4a7c15;
    }
  }
}

struct fs_counters fs_place_counters(struct fs_arena *arena, LLVMValueRef function) {
  struct fs_counters counters = {.count = 1};
  fs_each_block (block, function) {
    fs_map_put(arena, &counters.block_ids, (uintptr_t)block, counters.blocks.count);
    fs_push(arena, counters.blocks,
            (struct fs_counted_block){.block = block, .open = is_open(block)});
  }
  find_edges(arena, &counters);
  choose_edges(arena, &counters);
  return counters;
}

/* A block's unsolved edges are kept as the exclusive or of their ids, which names the last one. */
struct balance {
  double surplus; /* known flow in, less known flow out */
  uint32_t unsolved_count;
  fs_id unsolved;
};

static void enter_flow(struct balance *balances, const struct fs_counted_edge *edge, double count) {
  balances[edge->from].surplus -= count;
  balances[edge->to].surplus += count;
}

static void enter_unsolved(struct balance *balances, const struct fs_counted_edge *edge, fs_id id,
                           int change) {
  balances[edge->from].unsolved ^= id;
  balances[edge->from].unsolved_count += (uint32_t)change;
  balances[edge->to].unsolved ^= id;
  balances[edge->to].unsolved_count += (uint32_t)change;
}

double *fs_solve_counters(struct fs_arena *arena, const struct fs_counters *counters,
                          const uint64_t *values) {
  double *counts = fs_new(arena, double, counters->edges.count);
  struct balance *balances = fs_new(arena, struct balance, counters->blocks.count);
  balances[0].surplus = (double)values[0];
  for (fs_id id = 0; id < counters->edges.count; id++) {
    const struct fs_counted_edge *edge = &counters->edges.at[id];
    if (edge->counter == FS_NONE) {
      enter_unsolved(balances, edge, id, 1);
    } else {
      counts[id] = (double)values[edge->counter];
      enter_flow(balances, edge, counts[id]);
    }
  }
  /* Peels the tree from its leaves. */
  for (fs_id leaf = 0; leaf < counters->blocks.count; leaf++)
    for (fs_id at = leaf; !counters->blocks.at[at].open && balances[at].unsolved_count == 1;) {
      fs_id id = balances[at].unsolved;
      const struct fs_counted_edge *edge = &counters->edges.at[id];
      double count = edge->from == at ? balances[at].surplus : -balances[at].surplus;
      counts[id] = fs_max(count, 0);
      enter_flow(balances, edge, count);
      enter_unsolved(balances, edge, id, -1);
      at = edge->from == at ? edge->to : edge->from;
    }
  return counts;
}
