# A server for Godot 3, or with --bot a player. It has a bug that a clean network never shows.
extends Node

const PORT = 9000
var places = {}


func _ready():
	var peer = NetworkedMultiplayerENet.new()
	if "--bot" in OS.get_cmdline_args():
		peer.create_client("127.0.0.1", PORT)
	else:
		peer.set_bind_ip("127.0.0.1")
		peer.create_server(PORT)
		get_tree().connect("network_peer_connected", self, "admit")
	get_tree().network_peer = peer


func admit(id):
	places[id] = Vector2()
	rpc_id(id, "welcome", places)


func _physics_process(delta):
	if not get_tree().is_network_server():
		return
	for id in places:
		places[id].x += delta
		rpc_unreliable_id(id, "move", id, places[id])


puppet func welcome(everyone):
	places = everyone
	print("joined")


# The bug: the welcome is reliable, and so may be resent after this has come.
puppet func move(id, place):
	if not places.has(id):
		print("DESYNC: moved before the welcome")
	places[id] = place
