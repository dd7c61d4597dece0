package generate

import (
	"regexp"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// The names that GDScript and Godot 4.6 keep. None of a game's starts with an underscore, so the add-on's private ones do.
var (
	isGDKeyword = anyOf(`abstract and as assert await bool break breakpoint class class_name const continue elif else enum extends false float
	for func if in int is match namespace not null or pass preload return self signal static super trait true var void when while yield`)

	isGDObjectMember = anyOf(`add_user_signal call call_deferred callv can_translate_messages cancel_free connect disconnect emit_signal free get get_class
	get_incoming_connections get_indexed get_instance_id get_meta get_meta_list get_method_argument_count get_method_list get_property_list
	get_script get_signal_connection_list get_signal_list get_translation_domain has_connections has_meta has_method has_signal has_user_signal
	is_blocking_signals is_class is_connected is_queued_for_deletion new notification notify_property_list_changed property_can_revert
	property_get_revert property_list_changed remove_meta remove_user_signal script script_changed set set_block_signals set_deferred
	set_indexed set_message_translation set_meta set_script set_translation_domain to_string tr tr_n`)

	isNodeOwnMember = anyOf(`add_child add_sibling add_to_group atr atr_n auto_translate_mode call_deferred_thread_group call_thread_safe can_auto_translate can_process
	child_entered_tree child_exiting_tree child_order_changed create_tween duplicate editor_description editor_description_changed
	editor_state_changed find_child find_children find_parent get_accessibility_element get_auto_translate_mode get_child get_child_count
	get_children get_editor_description get_groups get_index get_last_exclusive_window get_multiplayer get_multiplayer_authority get_name
	get_node get_node_and_resource get_node_or_null get_node_rpc_config get_orphan_node_ids get_owner get_parent get_path get_path_to
	get_physics_interpolation_mode get_physics_process_delta_time get_physics_process_priority get_process_delta_time get_process_mode
	get_process_priority get_process_thread_group get_process_thread_group_order get_process_thread_messages get_scene_file_path
	get_scene_instance_load_placeholder get_tree get_tree_string get_tree_string_pretty get_viewport get_window has_node has_node_and_resource
	is_ancestor_of is_displayed_folded is_editable_instance is_greater_than is_in_group is_inside_tree is_multiplayer_authority is_node_ready
	is_part_of_edited_scene is_physics_interpolated is_physics_interpolated_and_enabled is_physics_processing is_physics_processing_internal
	is_processing is_processing_input is_processing_internal is_processing_shortcut_input is_processing_unhandled_input
	is_processing_unhandled_key_input is_unique_name_in_owner move_child multiplayer name notify_deferred_thread_group notify_thread_safe owner
	physics_interpolation_mode print_orphan_nodes print_tree print_tree_pretty process_mode process_physics_priority process_priority
	process_thread_group process_thread_group_order process_thread_messages propagate_call propagate_notification queue_accessibility_update
	queue_free ready remove_child remove_from_group renamed reparent replace_by replacing_by request_ready reset_physics_interpolation rpc
	rpc_config rpc_id scene_file_path set_auto_translate_mode set_deferred_thread_group set_display_folded set_editable_instance
	set_editor_description set_multiplayer_authority set_name set_owner set_physics_interpolation_mode set_physics_process
	set_physics_process_internal set_physics_process_priority set_process set_process_input set_process_internal set_process_mode
	set_process_priority set_process_shortcut_input set_process_thread_group set_process_thread_group_order set_process_thread_messages
	set_process_unhandled_input set_process_unhandled_key_input set_scene_file_path set_scene_instance_load_placeholder set_thread_safe
	set_translation_domain_inherited set_unique_name_in_owner tree_entered tree_exited tree_exiting unique_name_in_owner
	update_configuration_warnings`)

	// A class is itself an object, a Script. Called on the class, its own functions win over static ones.
	isScriptMember = anyOf(`can_instantiate duplicate duplicate_deep emit_changed generate_scene_unique_id get_base_script get_global_name
	get_id_for_path get_instance_base_type get_local_scene get_name get_path get_property_default_value get_rid get_rpc_config
	get_scene_unique_id get_script_constant_map get_script_method_list get_script_property_list get_script_signal_list get_source_code
	has_script_signal has_source_code instance_has is_abstract is_built_in is_local_to_scene is_tool reload reset_state set_id_for_path
	set_local_to_scene set_name set_path set_path_cache set_scene_unique_id set_source_code setup_local_to_scene take_over_path`)

	isUpperCaseName = anyOf(`AABB INF IP JSON JSONRPC NAN OS PI RID TAU UPNP XRVRS`)
)

func isRefCountedMember(name string) bool {
	switch name {
	case "init_ref", "reference", "unreference", "get_reference_count":
		return true
	}
	return isGDKeyword(name) || isGDObjectMember(name)
}

func isEntityMember(name string) bool {
	return name == "id" || name == "get_position" || name == "get_rotation" || isRefCountedMember(name)
}

func isStaticFunction(name string) bool { return isScriptMember(name) || isRefCountedMember(name) }

func isGDConstant(name string) bool {
	return isUpperCaseName(name) || strings.HasPrefix(name, "NOTIFICATION_") || strings.HasPrefix(name, "CONNECT_")
}

var gdDeclaration = regexp.MustCompile(`(?m)^(?:@export )?(?:var|func|signal) (\w+)`)

// newClientScope has the members of the client's template, and of Node, taken.
func newClientScope() *scope {
	own := map[string]bool{}
	for _, found := range gdDeclaration.FindAllSubmatch(fill("godot/client.gd.txt"), -1) {
		own[string(found[1])] = true
	}
	return newScope(func(name string) bool {
		return own[name] || isGDKeyword(name) || isGDObjectMember(name) || isNodeOwnMember(name)
	})
}

// fieldNames returns those of a struct, of a choice's cases, or of a call's parameters.
func (g *gdLanguage) fieldNames(t *flat.Type) (names []string) {
	members := newScope(isRefCountedMember)
	switch {
	case g.entities[keyOf(t)]:
		members = newScope(isEntityMember)
	case t.Kind == flat.Choice:
		members = newScope(isStaticFunction)
	}
	for _, f := range t.Fields {
		names = append(names, members.take(snake(f.Name)))
	}
	return names
}
