// Plays package zoo, checks what it can by itself, and prints what it sees as zoo.Dump does.
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "zoo_client.h"

#define CHECK(condition) \
    if (!(condition)) printf("line %d: %s: %s\n", __LINE__, #condition, zoo_error()), exit(1)
#define UNTIL(condition) \
    for (int frames = 0; !(condition); update()) CHECK(frames++ < 4000)

static zoo_client client;
static zoo_input input;
static const zoo_client_frame *frame;
static int echoed, shown, animals, words;
static uint64_t bluffed, cancelled;
static char word[64];

static void number(int64_t n) { printf(" %" PRId64, n); }
static void wide(uint64_t n) { printf(" %" PRIu64, n); }

static void real(double n) {
    uint64_t bits;
    memcpy(&bits, &n, sizeof bits);
    printf(" f%" PRIx64, bits);
}

static void text(zoo_string s) {
    CHECK(s.data[s.length] == 0);
    printf(" s");
    for (size_t i = 0; i < s.length; i++) printf("%02x", (unsigned char)s.data[i]);
}

static void id(zoo_id key) {
    zoo_string s;
    CHECK(zoo_id_text(client, key, &s) == ZOO_OK);
    printf(" %s", s.data);
}

static void specimen(const zoo_specimen *s) {
    number(s->bool_), number(s->i8), number(s->u8), number(s->i16), number(s->u16), number(s->i32), number(s->u32);
    number(s->i64), wide(s->u64), number(s->int_), wide(s->uint), real(s->f32), real(s->f64);
    text(s->text), number(s->player), id(s->friend_);
    for (int i = 0; i < 3; i++) number(s->bytes[i]);
    for (int i = 0; i < 4; i++) number(s->grid[i / 2][i % 2]);
    for (int i = 0; i < 2; i++) number(s->pairs[i].a), number(s->pairs[i].b);
    for (size_t i = 0; i < s->list.count; i++) number(s->list.items[i].a), number(s->list.items[i].b);
    const zoo_names *n = &s->names;
    number(n->class_), number(n->default_), number(n->constructor), number(n->errno_), number(n->size_t_);
    number(n->max_hp), number(n->max_hp_2), number(n->max_hp_3), number(n->gru00f6u00dfe);
}

static void world(const char *kind, const zoo_world *w) {
    printf("%s", kind);
    number(w->tick), number(w->frozen), specimen(&w->specimen);
    for (int t = 0; t < 2; t++) {
        for (size_t i = 0; i < w->tables[t].count; i++) number(w->tables[t].items[i].id), number(w->tables[t].items[i].legs), id(w->tables[t].ids[i]);
    }
    for (size_t i = 0; i < w->visitors.count; i++) {
        const zoo_holding *in = &w->visitors.items[i].holds;
        number(w->visitors.items[i].owner), number(in->bluff), real(in->aim), number(in->step), wide(in->wide), id(in->target);
        for (int p = 0; p < 2; p++) number(in->pads[p].a), number(in->pads[p].b);
        id(w->visitors.ids[i]);
    }
    for (size_t i = 0; i < w->pen.animals.count; i++) {
        const zoo_animal *a = &w->pen.animals.items[i];
        real(a->x), number(a->born), text(a->name), id(a->last), id(w->pen.animals.ids[i]);
    }
    number(w->matched), puts("");
}

static void letter(const zoo_letter *l) {
    printf("letter");
    for (size_t i = 0; i < l->lines.count; i++) text(l->lines.items[i]);
    for (size_t i = 0; i < l->blob.count; i++) number(l->blob.items[i]);
    for (size_t i = 0; i < l->rows.count; i++) {
        for (size_t j = 0; j < l->rows.items[i].count; j++) real(l->rows.items[i].items[j]);
    }
    for (size_t i = 0; i < l->about.count; i++) id(l->about.items[i]);
    for (size_t i = 0; i < l->corners.count; i++) number(l->corners.items[i][0]), number(l->corners.items[i][1]);
    for (size_t i = 0; i < l->specimens.count; i++) specimen(&l->specimens.items[i]);
    puts("");
}

static void update(void) {
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    CHECK(zoo_update(client, &input, &frame) == ZOO_OK);
    const zoo_animal_table *pen = &frame->world.pen.animals;
    animals += (int)pen->added_count - (int)pen->removed_count;
    CHECK(animals == (int)pen->count);
    for (size_t i = 0; i < frame->events.count; i++) {
        const zoo_client_heard *heard = &frame->events.items[i];
        if (heard->event.kind == ZOO_EVENT_2_BLUFFED) {
            bluffed = heard->id;
        } else {
            echoed++, printf("event"), specimen(heard->event.as.echoed), puts("");
        }
    }
    for (size_t i = 0; i < frame->shown.count; i++) shown += frame->shown.items[i].event.kind == ZOO_EVENT_ECHOED;
    for (size_t i = 0; i < frame->cancelled.count; i++) cancelled = frame->cancelled.items[i].id;
    for (size_t i = 0; i < frame->messages.count; i++) {
        const zoo_client_message *message = &frame->messages.items[i];
        if (message->kind == ZOO_MESSAGE_POST) {
            letter(message->as.post);
            CHECK(zoo_send_post(client, message->as.post) == ZOO_OK);
        } else {
            words++, snprintf(word, sizeof word, "%s", message->as.post_2->data);
        }
    }
}

static const zoo_world *confirmed(void) {
    const zoo_world *w;
    CHECK(zoo_confirmed(client, &w) == ZOO_OK);
    return w;
}

static void refusals(const char *address, const char *silent) {
    zoo_client refused = 1;
    CHECK(zoo_connect(address, &(zoo_client_options){.room = zoo_string_of("nowhere")}, &refused) == ZOO_ENDED);
    CHECK(refused == 0 && !strcmp(zoo_error_end(), "wrong_game"));
    CHECK(zoo_dial_with(ZOO_LAYOUT + 1, address, NULL, &refused) == ZOO_INVALID && strstr(zoo_error(), "different builds"));
    CHECK(zoo_dial(address, &(zoo_client_options){.server_key = zoo_string_of("f00")}, &refused) == ZOO_INVALID);
    CHECK(zoo_dial(address, NULL, NULL) == ZOO_INVALID);
    // A join that is never answered can be given up.
    CHECK(zoo_dial(silent, NULL, &refused) == ZOO_OK && zoo_update(refused, NULL, NULL) == ZOO_JOINING && zoo_close(refused) == ZOO_OK);
    CHECK(zoo_update(0, NULL, &frame) == ZOO_BAD_HANDLE && !frame);
}

static void misuse(void) {
    CHECK(zoo_send_echo(client, NULL) == ZOO_INVALID);
    CHECK(zoo_send_echo(client, &(zoo_specimen){.friend_ = 4000000}) == ZOO_INVALID && strstr(zoo_error(), "not an ID"));
    CHECK(zoo_send_echo(client, &(zoo_specimen){.text = zoo_string_of("this is longer than its tag allows")}) == ZOO_INVALID);
    CHECK(zoo_send_post_2(client, (zoo_string){NULL, 3}) == ZOO_INVALID);
    CHECK(zoo_send_post_2(client, (zoo_string){"", SIZE_MAX}) == ZOO_INVALID);
    CHECK(zoo_send(client, &(zoo_client_parcel){.kind = 99}) == ZOO_INVALID);
    CHECK(zoo_set_lag(client, &(zoo_client_lag){.loss = 2}) == ZOO_INVALID);
    CHECK(zoo_overlay(client, 4097, 1, NULL) == ZOO_INVALID && zoo_overlay(client, 4096, 1, NULL) == ZOO_OK);
    CHECK(zoo_rules_repeat(client, zoo_string_of("a"), -1, NULL) == ZOO_PANICKED);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    CHECK(ZOO_LEGS == 4 && ZOO_GRAVITY == -9.5 && 1 / ZOO_WHOLE == 0.5 && ZOO_OPEN && ZOO_LEAST == INT64_MIN && ZOO_MOST == UINT64_MAX);
    CHECK(!strcmp(ZOO_MOTTO, "?" "?/ \"\xc3\xa9\"\n*/"));
    refusals(argv[1], argv[2]);

    const int32_t at[2] = {5, 3};
    zoo_client_parcel join = {ZOO_PARCEL_POINT_AT, {.point_at = &at}};
    zoo_client_options options = {.name = zoo_string_of("C"), .join = {&join, 1}};
    CHECK(zoo_dial(argv[1], &options, &client) == ZOO_OK);
    CHECK(zoo_wait(client) == ZOO_OK);
    CHECK(zoo_peek(client, &frame) == ZOO_OK && frame->player == 2);
    misuse();
    update();
    UNTIL(frame->complete && confirmed()->matched == 2);

    int64_t sum;
    zoo_string_list list;
    CHECK(zoo_rules_sum(client, &(zoo_table){.legs = 4}, (zoo_int32_list){at, 2}, INT64_C(1) << 60, &sum) == ZOO_OK && sum == (INT64_C(1) << 60) + 12);
    static const uint8_t cargo[1 << 16] = {[0] = 1, [(1 << 16) - 1] = 2};
    CHECK(zoo_rules_weigh(client, &cargo, &sum) == ZOO_OK && sum == 3);
    CHECK(zoo_rules_repeat(client, zoo_string_of("ab"), 2, &list) == ZOO_OK && list.count == 2 && !strcmp(list.items[1].data, "ab"));

    input = (zoo_input){.aim = 0.5f, .step = -3, .wide = UINT64_MAX, .target = frame->world.specimen.friend_, .pads = {{1, -2}, {3, -4}}};
    CHECK(input.target == frame->world.tables[1].ids[0]);
    CHECK(zoo_send_echo(client, &frame->world.specimen) == ZOO_OK);
    CHECK(zoo_send_post_2(client, zoo_string_of("write to me")) == ZOO_OK);
    UNTIL(echoed && shown && confirmed()->matched == 3 && words == 1);
    CHECK(!strcmp(word, "letter true"));
    UNTIL(confirmed()->visitors.items[1].holds.step == -3);
    const zoo_holding *held = &confirmed()->visitors.items[1].holds;
    CHECK(held->aim == 0.5f && held->wide == UINT64_MAX && held->target == input.target && held->pads[1].b == -4);

    static uint8_t file[100000] = {[99999] = 7};
    zoo_stats_transfer_list transfers;
    CHECK(zoo_send_file(client, (zoo_uint8_list){file, sizeof file}) == ZOO_OK);
    CHECK(zoo_get_transfers(client, &transfers) == ZOO_OK && transfers.count > 0);
    CHECK(transfers.items[0].total == sizeof file || transfers.items[transfers.count - 1].total == sizeof file);
    UNTIL(words == 2);
    CHECK(!strcmp(word, "file 100000 7"));

    // The lag leaves time to predict the event before the server says that it did not happen.
    CHECK(zoo_set_lag(client, &(zoo_client_lag){.rtt_ms = 40}) == ZOO_OK);
    UNTIL((input.bluff = !input.bluff && !bluffed, bluffed && cancelled == bluffed));
    for (int i = 0; i < 60; i++) update(), world("world", confirmed());

    const zoo_stats_client *stats;
    CHECK(zoo_get_stats(client, &stats) == ZOO_OK && stats->snapshots > 0 && stats->player == frame->player && !strcmp(stats->end.data, "connected"));
    input = (zoo_input){0};
    CHECK(zoo_send_delete(client) == ZOO_OK);
    UNTIL(confirmed()->frozen);
    for (int i = 0; i < 80; i++) update();
    world("view", &frame->world);

    CHECK(zoo_close(client) == ZOO_OK);
    CHECK(zoo_update(client, &input, &frame) == ZOO_BAD_HANDLE && zoo_close(client) == ZOO_BAD_HANDLE);
    return 0;
}
