/* Every global definition that OTF2 3.0 has, as DEFINITION(name, (, its fields), what to do). */
DEFINITION(Unknown, (), og_diagnose(in->diagnosis, OG_UNKNOWN_RECORD, "the global definitions"))
DEFINITION(ClockProperties, (, uint64_t timer_resolution, uint64_t global_offset,
        uint64_t trace_length, uint64_t realtime_timestamp),
    keep_clock(in, timer_resolution))
DEFINITION(Paradigm, (, OTF2_Paradigm paradigm, OTF2_StringRef name,
        OTF2_ParadigmClass paradigm_class),
    REFER(STRING, name))
DEFINITION(ParadigmProperty, (, OTF2_Paradigm paradigm, OTF2_ParadigmProperty property,
        OTF2_Type type, OTF2_AttributeValue value),
    refer_by_type(in, type, value))
DEFINITION(IoParadigm, (, OTF2_IoParadigmRef self, OTF2_StringRef identification,
        OTF2_StringRef name, OTF2_IoParadigmClass io_paradigm_class,
        OTF2_IoParadigmFlag io_paradigm_flags, uint8_t number_of_properties,
        const OTF2_IoParadigmProperty *properties, const OTF2_Type *types,
        const OTF2_AttributeValue *values),
    DEFINE(IO_PARADIGM, self);
    REFER(STRING, identification);
    REFER(STRING, name);
    for (uint8_t i = 0; i < number_of_properties; i++) refer_by_type(in, types[i], values[i]))
DEFINITION(String, (, OTF2_StringRef self, const char *string), keep_string(in, self, string))
DEFINITION(Attribute, (, OTF2_AttributeRef self, OTF2_StringRef name, OTF2_StringRef description,
        OTF2_Type type),
    DEFINE(ATTRIBUTE, self);
    REFER(STRING, name);
    REFER(STRING, description);
    check_value(in, "type", type, OTF2_TYPE_LOCATION_GROUP);
    KEEP(attribute_names, name))
DEFINITION(SystemTreeNode, (, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
        OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent),
    DEFINE(SYSTEM_TREE_NODE, self);
    REFER(STRING, name);
    REFER(STRING, class_name);
    REFER(SYSTEM_TREE_NODE, parent);
    KEEP(system_tree_names, name))
DEFINITION(LocationGroup, (, OTF2_LocationGroupRef self, OTF2_StringRef name,
        OTF2_LocationGroupType location_group_type, OTF2_SystemTreeNodeRef system_tree_parent,
        OTF2_LocationGroupRef creating_location_group),
    DEFINE(LOCATION_GROUP, self);
    REFER(STRING, name);
    REFER(SYSTEM_TREE_NODE, system_tree_parent);
    REFER(LOCATION_GROUP, creating_location_group);
    KEEP(location_groups, (og_location_group){self, name, creating_location_group}))
DEFINITION(Location, (, OTF2_LocationRef self, OTF2_StringRef name, OTF2_LocationType location_type,
        uint64_t number_of_events, OTF2_LocationGroupRef location_group),
    DEFINE(LOCATION, self);
    REFER(STRING, name);
    REFER(LOCATION_GROUP, location_group);
    keep_location(in, self, location_type, number_of_events, location_group))
DEFINITION(Region, (, OTF2_RegionRef self, OTF2_StringRef name, OTF2_StringRef canonical_name,
        OTF2_StringRef description, OTF2_RegionRole region_role, OTF2_Paradigm paradigm,
        OTF2_RegionFlag region_flags, OTF2_StringRef source_file, uint32_t begin_line_number,
        uint32_t end_line_number),
    DEFINE(REGION, self);
    REFER(STRING, name);
    REFER(STRING, canonical_name);
    REFER(STRING, description);
    REFER(STRING, source_file);
    keep_region(in, (og_region){name, source_file, description, begin_line_number, region_role,
                                paradigm, canonical_name}))
DEFINITION(Callsite, (, OTF2_CallsiteRef self, OTF2_StringRef source_file, uint32_t line_number,
        OTF2_RegionRef entered_region, OTF2_RegionRef left_region),
    DEFINE(CALLSITE, self);
    REFER(STRING, source_file);
    REFER(REGION, entered_region);
    REFER(REGION, left_region))
DEFINITION(Callpath, (, OTF2_CallpathRef self, OTF2_CallpathRef parent, OTF2_RegionRef region),
    DEFINE(CALLPATH, self);
    REFER(CALLPATH, parent);
    REFER(REGION, region))
DEFINITION(Group, (, OTF2_GroupRef self, OTF2_StringRef name, OTF2_GroupType group_type,
        OTF2_Paradigm paradigm, OTF2_GroupFlag group_flags, uint32_t number_of_members,
        const uint64_t *members),
    define_group(in, self, group_type);
    REFER(STRING, name);
    check_members(in, group_type, members, number_of_members);
    if (paradigm == OTF2_PARADIGM_MPI)
        keep_mpi_group(in, (og_mpi_group){0, self, number_of_members, group_type,
                                          group_flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS}, members))
DEFINITION(MetricMember, (, OTF2_MetricMemberRef self, OTF2_StringRef name,
        OTF2_StringRef description, OTF2_MetricType metric_type, OTF2_MetricMode metric_mode,
        OTF2_Type value_type, OTF2_Base base, int64_t exponent, OTF2_StringRef unit),
    DEFINE(METRIC_MEMBER, self);
    REFER(STRING, name);
    REFER(STRING, description);
    REFER(STRING, unit))
DEFINITION(MetricClass, (, OTF2_MetricRef self, uint8_t number_of_metrics,
        const OTF2_MetricMemberRef *metric_members, OTF2_MetricOccurrence metric_occurrence,
        OTF2_RecorderKind recorder_kind),
    DEFINE(METRIC, self);
    REFER_ALL(METRIC_MEMBER, metric_members, number_of_metrics))
DEFINITION(MetricInstance, (, OTF2_MetricRef self, OTF2_MetricRef metric_class,
        OTF2_LocationRef recorder, OTF2_MetricScope metric_scope, uint64_t scope),
    DEFINE(METRIC, self);
    REFER(METRIC, metric_class);
    REFER(LOCATION, recorder);
    refer_to_scope(in, metric_scope, scope))
DEFINITION(Comm, (, OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef group,
        OTF2_CommRef parent, OTF2_CommFlag flags),
    DEFINE(COMM, self);
    REFER(STRING, name);
    REFER(GROUP, group);
    REFER(COMM, parent);
    KEEP(comms, (og_comm){name, {group, OG_NONE}}))
DEFINITION(Parameter, (, OTF2_ParameterRef self, OTF2_StringRef name,
        OTF2_ParameterType parameter_type),
    DEFINE(PARAMETER, self);
    REFER(STRING, name);
    KEEP(parameter_names, name))
DEFINITION(RmaWin, (, OTF2_RmaWinRef self, OTF2_StringRef name, OTF2_CommRef comm,
        OTF2_RmaWinFlag flags),
    DEFINE(RMA_WIN, self);
    REFER(STRING, name);
    REFER(COMM, comm);
    KEEP(window_comms, comm))
DEFINITION(MetricClassRecorder, (, OTF2_MetricRef metric, OTF2_LocationRef recorder),
    REFER(METRIC, metric);
    REFER(LOCATION, recorder))
DEFINITION(SystemTreeNodeProperty, (, OTF2_SystemTreeNodeRef system_tree_node, OTF2_StringRef name,
        OTF2_Type type, OTF2_AttributeValue value),
    REFER(SYSTEM_TREE_NODE, system_tree_node);
    REFER(STRING, name);
    refer_by_type(in, type, value))
DEFINITION(SystemTreeNodeDomain, (, OTF2_SystemTreeNodeRef system_tree_node,
        OTF2_SystemTreeDomain system_tree_domain),
    REFER(SYSTEM_TREE_NODE, system_tree_node))
DEFINITION(LocationGroupProperty, (, OTF2_LocationGroupRef location_group, OTF2_StringRef name,
        OTF2_Type type, OTF2_AttributeValue value),
    REFER(LOCATION_GROUP, location_group);
    REFER(STRING, name);
    refer_by_type(in, type, value))
DEFINITION(LocationProperty, (, OTF2_LocationRef location, OTF2_StringRef name, OTF2_Type type,
        OTF2_AttributeValue value),
    REFER(LOCATION, location);
    REFER(STRING, name);
    refer_by_type(in, type, value))
DEFINITION(CartDimension, (, OTF2_CartDimensionRef self, OTF2_StringRef name, uint32_t size,
        OTF2_CartPeriodicity cart_periodicity),
    DEFINE(CART_DIMENSION, self);
    REFER(STRING, name))
DEFINITION(CartTopology, (, OTF2_CartTopologyRef self, OTF2_StringRef name,
        OTF2_CommRef communicator, uint8_t number_of_dimensions,
        const OTF2_CartDimensionRef *cart_dimensions),
    DEFINE(CART_TOPOLOGY, self);
    REFER(STRING, name);
    REFER(COMM, communicator);
    REFER_ALL(CART_DIMENSION, cart_dimensions, number_of_dimensions))
DEFINITION(CartCoordinate, (, OTF2_CartTopologyRef cart_topology, uint32_t rank,
        uint8_t number_of_dimensions, const uint32_t *coordinates),
    REFER(CART_TOPOLOGY, cart_topology))
DEFINITION(SourceCodeLocation, (, OTF2_SourceCodeLocationRef self, OTF2_StringRef file,
        uint32_t line_number),
    DEFINE(SOURCE_CODE_LOCATION, self);
    REFER(STRING, file);
    KEEP(source_locations, (og_source_location){file, line_number}))
DEFINITION(CallingContext, (, OTF2_CallingContextRef self, OTF2_RegionRef region,
        OTF2_SourceCodeLocationRef source_code_location, OTF2_CallingContextRef parent),
    DEFINE(CALLING_CONTEXT, self);
    REFER(REGION, region);
    REFER(SOURCE_CODE_LOCATION, source_code_location);
    REFER(CALLING_CONTEXT, parent);
    KEEP(calling_contexts, (og_calling_context){region, source_code_location, parent, OG_NONE}))
DEFINITION(CallingContextProperty, (, OTF2_CallingContextRef calling_context, OTF2_StringRef name,
        OTF2_Type type, OTF2_AttributeValue value),
    REFER(CALLING_CONTEXT, calling_context);
    REFER(STRING, name);
    refer_by_type(in, type, value);
    if (type == OTF2_TYPE_STRING) keep_module(in, calling_context, name, value.stringRef))
DEFINITION(InterruptGenerator, (, OTF2_InterruptGeneratorRef self, OTF2_StringRef name,
        OTF2_InterruptGeneratorMode interrupt_generator_mode, OTF2_Base base, int64_t exponent,
        uint64_t period),
    DEFINE(INTERRUPT_GENERATOR, self);
    REFER(STRING, name);
    KEEP(sample_periods, interrupt_generator_mode != OTF2_INTERRUPT_GENERATOR_MODE_TIME ? 0 :
        (double)period * pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)))
DEFINITION(IoFileProperty, (, OTF2_IoFileRef io_file, OTF2_StringRef name, OTF2_Type type,
        OTF2_AttributeValue value),
    REFER(IO_FILE, io_file);
    REFER(STRING, name);
    refer_by_type(in, type, value))
DEFINITION(IoRegularFile, (, OTF2_IoFileRef self, OTF2_StringRef name,
        OTF2_SystemTreeNodeRef scope),
    DEFINE(IO_FILE, self);
    REFER(STRING, name);
    REFER(SYSTEM_TREE_NODE, scope))
DEFINITION(IoDirectory, (, OTF2_IoFileRef self, OTF2_StringRef name, OTF2_SystemTreeNodeRef scope),
    DEFINE(IO_FILE, self);
    REFER(STRING, name);
    REFER(SYSTEM_TREE_NODE, scope))
DEFINITION(IoHandle, (, OTF2_IoHandleRef self, OTF2_StringRef name, OTF2_IoFileRef file,
        OTF2_IoParadigmRef io_paradigm, OTF2_IoHandleFlag io_handle_flags, OTF2_CommRef comm,
        OTF2_IoHandleRef parent),
    DEFINE(IO_HANDLE, self);
    REFER(STRING, name);
    REFER(IO_FILE, file);
    REFER(IO_PARADIGM, io_paradigm);
    REFER(COMM, comm);
    REFER(IO_HANDLE, parent))
DEFINITION(IoPreCreatedHandleState, (, OTF2_IoHandleRef io_handle, OTF2_IoAccessMode mode,
        OTF2_IoStatusFlag status_flags),
    REFER(IO_HANDLE, io_handle))
DEFINITION(CallpathParameter, (, OTF2_CallpathRef callpath, OTF2_ParameterRef parameter,
        OTF2_Type type, OTF2_AttributeValue value),
    REFER(CALLPATH, callpath);
    REFER(PARAMETER, parameter);
    refer_by_type(in, type, value))
DEFINITION(InterComm, (, OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef group_a,
        OTF2_GroupRef group_b, OTF2_CommRef common_communicator, OTF2_CommFlag flags),
    DEFINE(COMM, self);
    REFER(STRING, name);
    REFER(GROUP, group_a);
    REFER(GROUP, group_b);
    REFER(COMM, common_communicator);
    KEEP(comms, (og_comm){name, {group_a, group_b}}))
