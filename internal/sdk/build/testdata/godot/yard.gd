extends "check.gd"
## Plays package yard: where spawners put their nodes, names that Godot has too, and a summed input.

var client := YardClient.new()


func play() -> void:
	root.add_child(client)
	client.join(address)
	await until(func() -> bool: return client.complete and client.world.flat.size() == 1, "complete")
	var flat := client.world.flat.all[0]
	check([flat.script_, flat.free_, flat.get_, flat.signal_, flat.id_, flat.sin] == [1, 2, 3, 4, 5, 6], "fields with Godot's names")
	check(YardRules.PI_ == 3 and YardRules.OS_ == "plan9", "constants with Godot's names")
	check(YardRules.OK == 200 and client.rules.double(4) == 8, "a function beside a constant that hides Godot's OK")
	var crate := client.world.crates.find(client.world.stack.all[0].value)
	check(crate.get_position() == Vector3(1, 2, 0), "a table of IDs, and a position among other fields")

	await expect_2d("flat", YardSpawner.Axes.SAME, Vector2(2, 4), Vector2.DOWN)
	await expect_2d("flat", YardSpawner.Axes.Y_UP_IN_2D, Vector2(2, -4), Vector2.UP)
	await expect_3d("flat", YardSpawner.Axes.FLAT_IN_3D, Vector3(2, 0, 4), Vector3.BACK)
	await expect_3d("bodies", YardSpawner.Axes.SAME, Vector3(2, 4, 6), Vector3.UP)
	await expect_3d("bodies", YardSpawner.Axes.Z_UP_IN_3D, Vector3(2, 6, -4), Vector3.FORWARD)
	await expect_3d("walkers", YardSpawner.Axes.SAME, Vector3(2, 4, 6), Vector3.FORWARD)
	await expect_3d("mirrors", YardSpawner.Axes.SAME, Vector3(2, 4, 6), Vector3.BACK)
	await expect_3d("nodes", YardSpawner.Axes.SAME, Vector3(2, 4, 6), Vector3.FORWARD)
	await expect_3d("nodes", YardSpawner.Axes.Z_UP_IN_3D, Vector3(2, 6, -4), Vector3.FORWARD)

	paused = true
	client.input.wheel += 7
	client.input.mouse.down = true
	await until(func() -> bool: return client.get_confirmed().turned > 0, "turned")
	await frames(20)
	check(client.get_confirmed().turned == 7 and client.input.mouse.down, "a sum counts once, and a button beside it stays")
	paused = false
	check(client.send_reload(3) == OK, "a command with the name of a script's own function")
	await until(func() -> bool: return client.get_confirmed().turned == 10, "reloaded")

	client.send_new()
	await client.ready_
	await until(func() -> bool: return client.world.ants.size() == 1000, "a crowd")
	await measure("read")
	var ants := spawn("ants", YardSpawner.Axes.SAME, Node2D)
	await measure("read and moved")
	ants.find(client.world.ants.all[0].id).free()
	await frames(2)
	finish()


func spawn(table: String, axes: YardSpawner.Axes, type: Variant) -> YardSpawner:
	var spawner := YardSpawner.new()
	var model: Node = type.new()
	spawner.scene = PackedScene.new()
	spawner.scene.pack(model)
	model.free()
	spawner.client = client
	spawner.table = table
	spawner.axes = axes
	spawner.unit = 2
	root.add_child(spawner)
	return spawner


## Returns the transform of the table's node, which must go with its spawner.
func transform_of(table: String, axes: YardSpawner.Axes, type: Variant) -> Variant:
	var spawner := spawn(table, axes, type)
	await frames(2)
	var node := spawner.find(client.world.get(table).all[0].id)
	var found: Variant = node.transform
	spawner.free()
	check(node.is_queued_for_deletion(), "a spawner frees its nodes")
	return found


## x is where the node's own X axis points.
func expect_2d(table: String, axes: YardSpawner.Axes, at: Vector2, x: Vector2) -> void:
	var found: Transform2D = await transform_of(table, axes, Node2D)
	check(found.origin.is_equal_approx(at) and found.x.is_equal_approx(x), "%s with axes %d is at %s" % [table, axes, found])


func expect_3d(table: String, axes: YardSpawner.Axes, at: Vector3, x: Vector3) -> void:
	var found: Transform3D = await transform_of(table, axes, Node3D)
	check(found.origin.is_equal_approx(at) and found.basis.x.is_equal_approx(x), "%s with axes %d is at %s" % [table, axes, found])


func measure(what: String) -> void:
	var times: Array[int] = []
	for i in 101:
		await client.updating
		var began := Time.get_ticks_usec()
		await client.updated
		times.append(Time.get_ticks_usec() - began)
	times.sort()
	print("1,000 entities are %s in a median of %d µs" % [what, times[50]])
