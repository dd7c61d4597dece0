/* Lists the lobby at the URL that it is given, brings a party, joins alone, loses its link, and comes back. */

#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "zoo_client.h"

#define CHECK(holds) ((holds) ? (void)0 : (printf("line %d: %s: %s\n", __LINE__, #holds, zoo_error()), exit(1)))

static zoo_client client;

static const zoo_client_frame *next_frame(void) {
    const zoo_client_frame *frame;
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    CHECK(zoo_update(client, &(zoo_input){0}, &frame) == ZOO_OK);
    return frame;
}

/* Both of the party must come to the leader's private room. */
static void bring_a_party(const char *url) {
    zoo_client leader, mate;
    zoo_string_list invites;
    zoo_string room, mates_room;
    CHECK(zoo_connect(url, &(zoo_client_options){.party = 17}, &leader) != ZOO_OK && strstr(zoo_error(), "from 1 to 16"));
    CHECK(zoo_connect(url, &(zoo_client_options){.party = 2, .private_room = true}, &leader) == ZOO_OK);
    CHECK(zoo_get_party_invites(leader, &invites) == ZOO_OK && invites.count == 1);
    CHECK(zoo_connect(url, &(zoo_client_options){.invite = invites.items[0]}, &mate) == ZOO_OK);
    CHECK(zoo_get_room(leader, &room) == ZOO_OK && zoo_get_room(mate, &mates_room) == ZOO_OK);
    CHECK(room.length > 0 && !strcmp(room.data, mates_room.data));
    CHECK(zoo_get_party_invites(mate, &invites) == ZOO_OK && invites.count == 0);
    CHECK(zoo_close(mate) == ZOO_OK && zoo_close(leader) == ZOO_OK);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    zoo_client_server_list servers;
    CHECK(zoo_connect(argv[1], &(zoo_client_options){.browse = true}, &client) == ZOO_OK);
    CHECK(zoo_servers(client, &servers) == ZOO_OK && servers.count == 1);
    CHECK(!strcmp(servers.items[0].name.data, "Friday") && servers.items[0].ping_ms > 0 && servers.items[0].rooms.count == 1);
    zoo_close(client);

    bring_a_party(argv[1]);

    zoo_string invite;
    CHECK(zoo_connect(argv[1], &(zoo_client_options){.timeout_ms = 1500}, &client) == ZOO_OK);
    CHECK(zoo_get_invite(client, &invite) == ZOO_OK && invite.length > 0);
    const uint32_t player = next_frame()->player;

    CHECK(zoo_set_lag(client, &(zoo_client_lag){.loss = 1}) == ZOO_OK);
    CHECK(zoo_send_file(client, (zoo_uint8_list){0}) == ZOO_OK);
    const zoo_client_frame *frame = next_frame();
    while (!frame->reconnecting) frame = next_frame();
    CHECK(zoo_send_file(client, (zoo_uint8_list){0}) == ZOO_RECONNECTING);
    CHECK(zoo_set_lag(client, &(zoo_client_lag){0}) == ZOO_OK);
    while (!frame->reconnected) frame = next_frame();
    CHECK(frame->player == player && frame->unconfirmed.count == 1 && !strcmp(frame->unconfirmed.items[0].data, "file"));
    CHECK(zoo_close(client) == ZOO_OK);
    return 0;
}
