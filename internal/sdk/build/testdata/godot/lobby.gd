extends "check.gd"
## Lists a lobby, brings a party, joins alone, loses its link, and comes back.


func play() -> void:
	var client := ZooClient.new()
	root.add_child(client)
	var servers := await client.list_servers(address + "/nothing")
	check(servers.is_empty() and client.get_last_error() != "", "a wrong URL says so")
	servers = await client.list_servers(address)
	check(servers.size() == 1 and servers[0].name == "Friday" and servers[0].ping_ms > 0 and client.get_last_error() == "", "the list")

	await bring_a_party()

	client.options.server = servers[0].id
	client.options.timeout_ms = 1500
	client.join(address)
	await client.joined
	var player := client.player
	check(client.get_invite() != "", "an invite")

	var lag := ZooClientLag.new()
	lag.loss = 1
	client.set_lag(lag)
	client.send_file(PackedByteArray())
	await client.link_lost
	check(client.reconnecting and client.send_file(PackedByteArray()) == ERR_UNAVAILABLE, "nothing is sent meanwhile")
	client.set_lag(ZooClientLag.new())
	await client.link_restored
	check(client.player == player and Array(client.unconfirmed) == ["file"], "the same player, who is told of the file")
	finish()


func bring_a_party() -> void:
	var leader := ZooClient.new()
	var mate := ZooClient.new()
	root.add_child(leader)
	root.add_child(mate)
	for client: ZooClient in [leader, mate]:
		client.ended.connect(func(_end: String, reason: String) -> void:
			check(false, reason)
			finish())
	leader.options.party = 2
	leader.options.private_room = true
	leader.join(address)
	await leader.joined
	var invites := leader.get_party_invites()
	check(invites.size() == 1, "an invite for the other of two")
	mate.options.invite = invites[0]
	mate.join(address)
	await mate.joined
	check(leader.get_room() != "" and mate.get_room() == leader.get_room(), "the party shares a private room")
	check(mate.get_party_invites().is_empty(), "only the leader has invites")
	leader.queue_free()
	mate.queue_free()
