extends "check.gd"
## Loads an add-on whose game has each of Godot's own names, and makes a parcel of each kind.


class Recorder extends YardClient:
	var _kinds := {}

	func send(parcel: YardClientParcel) -> Error:
		_kinds[parcel._kind] = true
		return OK


func play() -> void:
	var client := Recorder.new()
	for method: Dictionary in client.get_method_list():
		if method.name.begins_with("send_"):
			client.callv(method.name, method.args.map(func(_argument: Dictionary) -> int: return 1))
	print(client._kinds.size(), " kinds are sent")
	client.free()
	finish()
