/* One server for all clients, with channels, reconnects and changes of address: stop-and-wait on
 * each channel. A client says hello until it is answered, and again after each move.
 *
 * Built with -DCROSSES, it has a bug that only several clients and a reconnect can show. */
#include <squall_plugin.h>
#include <stdlib.h>
#include <string.h>

enum { HELLO, DATA, ACK };
enum { CHANNELS = 4, CLIENTS = 256, MTU = 1200, MILLISECOND = 1000000 };

static const char description[] = SQUALL_JSON(
    {"shared_server" : true, "channels" : 4, "commands" : [ "reconnect", "switch_address" ]});

typedef struct {
  uint16_t kind;
  uint16_t channel; /* In a hello, the client. */
  uint32_t token;   /* Names the session. Each of a client's is higher than its last. */
  uint32_t number;  /* In a hello, how often the client has moved. */
} header;

typedef struct queued {
  struct queued* next;
  size_t size;
  uint8_t bytes[];
} queued;

typedef struct {
  queued *first, *last;
  uint32_t acked, expected;
} channel;

typedef struct {
  uint32_t token, moves; /* The token is 0 until it opens. */
  uint64_t address;
  channel channels[CHANNELS];
} session;

typedef struct {
  int is_server, is_greeting;
  uint32_t client, attempts;
  int64_t timeout, due;
  uint64_t moves_followed;
  uint32_t used;
  session sessions[CLIENTS]; /* By client. A client has only the first. */
} endpoint;

static void* create(const squall_setup2* setup, squall_promises* promises, const char** error) {
  endpoint* self = setup->client < CLIENTS ? calloc(1, sizeof *self) : NULL;
  if (self == NULL) {
    *error = "it takes 256 clients at most";
    return NULL;
  }
  self->is_server = setup->is_server;
  self->client = setup->client;
  /* So that clients do not resend in step. */
  self->timeout = (int64_t)(80 + setup->seed % 40) * MILLISECOND;
  self->due = self->is_server ? SQUALL_NEVER : 0;
  self->used = 1;
  promises->mtu = MTU;
  return self;
}

static void pop(channel* from) {
  queued* gone = from->first;
  from->first = gone->next;
  free(gone);
}

static void clear(session* old) {
  for (channel* each = old->channels; each < old->channels + CHANNELS; ++each) {
    while (each->first != NULL) pop(each);
  }
  memset(old, 0, sizeof *old);
}

static void destroy(void* state) {
  endpoint* self = state;
  for (uint32_t i = 0; i < self->used; ++i) clear(&self->sessions[i]);
  free(self);
}

static void reopen(session* it, uint32_t client, uint32_t token, squall_outbox2* out) {
  if (it->token != 0) out->notify(out, client, SQUALL_CLOSED, it->token);
  clear(it);
  it->token = token;
  out->notify(out, client, SQUALL_OPENED, token);
}

static void post_header(header head, uint64_t to, squall_outbox2* out) {
  out->post(out, to, (const uint8_t*)&head, sizeof head, 0);
}

static void set_timer(endpoint* self, int64_t now) {
  if (self->due == SQUALL_NEVER || self->due <= now) self->due = now + self->timeout;
}

static void greet(endpoint* self, int64_t now, squall_outbox2* out) {
  const session* own = self->sessions;
  post_header((header){HELLO, (uint16_t)self->client, own->token, own->moves}, SQUALL_PEER, out);
  self->is_greeting = 1;
  set_timer(self, now);
}

static void dial(endpoint* self, squall_outbox2* out) {
#ifdef CROSSES
  /* The bug: after a reconnect, this is the next client's token. */
  reopen(self->sessions, self->client, self->client + ++self->attempts, out);
#else
  reopen(self->sessions, self->client, self->client + CLIENTS * ++self->attempts, out);
#endif
}

static void post_first(const session* it, const channel* on, int is_resend, squall_outbox2* out) {
  if (on->first == NULL) return;
  const header head = {DATA, (uint16_t)(on - it->channels), it->token, on->acked};
  memcpy(on->first->bytes, &head, sizeof head);
  out->post(out, it->address, on->first->bytes, on->first->size, is_resend);
}

static int32_t send_message(void* state, int64_t now, const squall_message* message,
                            squall_outbox2* out) {
  endpoint* self = state;
  session* it = &self->sessions[self->is_server ? message->client : 0];
  if (it->token == 0) return SQUALL_NOT_READY;
  const size_t size = sizeof(header) + message->size;
  queued* made = size <= MTU ? calloc(1, sizeof *made + size) : NULL;
  if (made == NULL) return SQUALL_REFUSED;
  made->size = size;
  memcpy(made->bytes + sizeof(header), message->bytes, message->size);
  channel* on = &it->channels[message->channel];
  *(on->first == NULL ? &on->first : &on->last->next) = made;
  on->last = made;
  if (on->first == made) post_first(it, on, 0, out);
  if (self->due == SQUALL_NEVER) set_timer(self, now);
  return SQUALL_ACCEPTED;
}

static void take_hello(endpoint* self, header hello, uint64_t from, squall_outbox2* out) {
  if (hello.channel >= CLIENTS) return;
  session* it = &self->sessions[hello.channel];
  if (hello.channel >= self->used) self->used = hello.channel + 1U;
  if (hello.token > it->token) reopen(it, hello.channel, hello.token, out);
  if (hello.token < it->token || hello.number < it->moves) return;
  if (hello.number > it->moves) out->count(out, "moves_followed", ++self->moves_followed);
  it->moves = hello.number;
  it->address = from;
  post_header(hello, from, out);
}

static void receive(void* state, int64_t now, uint64_t from, const uint8_t* bytes, size_t size,
                    squall_outbox2* out) {
  (void)now;
  endpoint* self = state;
  header head;
  if (size < sizeof head) return;
  memcpy(&head, bytes, sizeof head);
  if (head.kind == HELLO && self->is_server) {
    take_hello(self, head, from, out);
    return;
  }
  uint32_t client = 0;
  while (client < self->used && self->sessions[client].token != head.token) ++client;
  if (client == self->used || head.token == 0) return;
  session* it = &self->sessions[client];
  if (head.kind == HELLO && head.number == it->moves) self->is_greeting = 0;
  if (head.kind == HELLO || head.channel >= CHANNELS) return;

  channel* on = &it->channels[head.channel];
  if (head.kind == DATA) {
    if (head.number == on->expected) {
      out->deliver(out, client, head.channel, bytes + sizeof head, size - sizeof head);
      ++on->expected;
    }
    post_header((header){ACK, head.channel, it->token, head.number}, it->address, out);
  } else if (on->first != NULL && head.number == on->acked) {
    pop(on);
    ++on->acked;
    post_first(it, on, 0, out);
  }
}

static void tick(void* state, int64_t now, squall_outbox2* out) {
  endpoint* self = state;
  if (now < self->due) return;
  self->due = SQUALL_NEVER;
  const int is_new = !self->is_server && self->sessions->token == 0;
  if (is_new) dial(self, out);
  if (is_new || self->is_greeting) greet(self, now, out);
  for (const session* it = self->sessions; it < self->sessions + self->used; ++it) {
    for (const channel* on = it->channels; on < it->channels + CHANNELS; ++on) {
      post_first(it, on, 1, out);
      if (on->first != NULL) set_timer(self, now);
    }
  }
}

static int64_t next_wake(const void* state) { return ((const endpoint*)state)->due; }

static void obey(void* state, int64_t now, int32_t command, squall_outbox2* out) {
  endpoint* self = state;
  if (self->sessions->token == 0) return;
  if (command == SQUALL_RECONNECT) dial(self, out);
  if (command == SQUALL_SWITCH_ADDRESS) ++self->sessions->moves;
  greet(self, now, out);
}

const squall_plugin2* squall_plugin2_entry(void) {
  static const squall_plugin2 plugin = {
      SQUALL_PLUGIN_ABI_2, 0,       description, create,    destroy,
      send_message,        receive, tick,        next_wake, obey};
  return &plugin;
}
