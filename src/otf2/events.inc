/* Every event that OTF2 3.0 has, as EVENT(name, topic, (, its fields), what to do with them). */
EVENT(Unknown, NONE, (), skip_unknown(in))
EVENT(BufferFlush, NONE, (, OTF2_TimeStamp stop_time), flush(in, stop_time))
EVENT(MeasurementOnOff, NONE, (, OTF2_MeasurementMode measurement_mode), switch_measurement(in))
EVENT(Enter, REGIONS, (, OTF2_RegionRef region), cross_region(in, OG_EVENT_ENTER, region))
EVENT(Leave, REGIONS, (, OTF2_RegionRef region), cross_region(in, OG_EVENT_LEAVE, region))
EVENT(MpiSend, MPI, (, uint32_t receiver, OTF2_CommRef communicator, uint32_t msg_tag,
        uint64_t msg_length),
    REFER(COMM, communicator))
EVENT(MpiIsend, MPI, (, uint32_t receiver, OTF2_CommRef communicator, uint32_t msg_tag,
        uint64_t msg_length, uint64_t request_id),
    REFER(COMM, communicator))
EVENT(MpiIsendComplete, MPI, (, uint64_t request_id),)
EVENT(MpiIrecvRequest, MPI, (, uint64_t request_id),)
EVENT(MpiRecv, MPI, (, uint32_t sender, OTF2_CommRef communicator, uint32_t msg_tag,
        uint64_t msg_length),
    REFER(COMM, communicator))
EVENT(MpiIrecv, MPI, (, uint32_t sender, OTF2_CommRef communicator, uint32_t msg_tag,
        uint64_t msg_length, uint64_t request_id),
    REFER(COMM, communicator))
EVENT(MpiRequestTest, MPI, (, uint64_t request_id),)
EVENT(MpiRequestCancelled, MPI, (, uint64_t request_id),)
EVENT(MpiCollectiveBegin, MPI, (),)
EVENT(MpiCollectiveEnd, MPI, (, OTF2_CollectiveOp collective_op, OTF2_CommRef communicator,
        uint32_t root, uint64_t size_sent, uint64_t size_received),
    REFER(COMM, communicator))
EVENT(OmpFork, THREADS, (, uint32_t number_of_requested_threads),)
EVENT(OmpJoin, THREADS, (),)
EVENT(OmpAcquireLock, THREADS, (, uint32_t lock_id, uint32_t acquisition_order),)
EVENT(OmpReleaseLock, THREADS, (, uint32_t lock_id, uint32_t acquisition_order),)
EVENT(OmpTaskCreate, THREADS, (, uint64_t task_id), is(in, OG_EVENT_OLD_TASK))
EVENT(OmpTaskSwitch, THREADS, (, uint64_t task_id), is(in, OG_EVENT_OLD_TASK))
EVENT(OmpTaskComplete, THREADS, (, uint64_t task_id), is(in, OG_EVENT_OLD_TASK))
EVENT(Metric, METRICS, (, OTF2_MetricRef metric, uint8_t number_of_metrics,
        const OTF2_Type *type_ids, const OTF2_MetricValue *metric_values),
    REFER(METRIC, metric))
EVENT(ParameterString, METRICS, (, OTF2_ParameterRef parameter, OTF2_StringRef string),
    REFER(PARAMETER, parameter);
    REFER(STRING, string))
EVENT(ParameterInt, METRICS, (, OTF2_ParameterRef parameter, int64_t value),
    REFER(PARAMETER, parameter))
EVENT(ParameterUnsignedInt, METRICS, (, OTF2_ParameterRef parameter, uint64_t value),
    set_parameter(in, parameter, value))
EVENT(RmaWinCreate, RMA, (, OTF2_RmaWinRef win), REFER(RMA_WIN, win))
EVENT(RmaWinDestroy, RMA, (, OTF2_RmaWinRef win), REFER(RMA_WIN, win))
EVENT(RmaCollectiveBegin, RMA, (),)
EVENT(RmaCollectiveEnd, RMA, (, OTF2_CollectiveOp collective_op, OTF2_RmaSyncLevel sync_level,
        OTF2_RmaWinRef win, uint32_t root, uint64_t bytes_sent, uint64_t bytes_received),
    REFER(RMA_WIN, win))
EVENT(RmaGroupSync, RMA, (, OTF2_RmaSyncLevel sync_level, OTF2_RmaWinRef win, OTF2_GroupRef group),
    REFER(RMA_WIN, win);
    REFER(GROUP, group))
EVENT(RmaRequestLock, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t lock_id,
        OTF2_LockType lock_type),
    REFER(RMA_WIN, win))
EVENT(RmaAcquireLock, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t lock_id,
        OTF2_LockType lock_type),
    REFER(RMA_WIN, win))
EVENT(RmaTryLock, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t lock_id,
        OTF2_LockType lock_type),
    REFER(RMA_WIN, win))
EVENT(RmaReleaseLock, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t lock_id),
    REFER(RMA_WIN, win))
EVENT(RmaSync, RMA, (, OTF2_RmaWinRef win, uint32_t remote, OTF2_RmaSyncType sync_type),
    REFER(RMA_WIN, win))
EVENT(RmaWaitChange, RMA, (, OTF2_RmaWinRef win), REFER(RMA_WIN, win))
EVENT(RmaPut, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t bytes, uint64_t matching_id),
    REFER(RMA_WIN, win))
EVENT(RmaGet, RMA, (, OTF2_RmaWinRef win, uint32_t remote, uint64_t bytes, uint64_t matching_id),
    REFER(RMA_WIN, win))
EVENT(RmaAtomic, RMA, (, OTF2_RmaWinRef win, uint32_t remote, OTF2_RmaAtomicType type,
        uint64_t bytes_sent, uint64_t bytes_received, uint64_t matching_id),
    REFER(RMA_WIN, win))
EVENT(RmaOpCompleteBlocking, RMA, (, OTF2_RmaWinRef win, uint64_t matching_id), REFER(RMA_WIN, win))
EVENT(RmaOpCompleteNonBlocking, RMA, (, OTF2_RmaWinRef win, uint64_t matching_id),
    REFER(RMA_WIN, win))
EVENT(RmaOpTest, RMA, (, OTF2_RmaWinRef win, uint64_t matching_id), REFER(RMA_WIN, win))
EVENT(RmaOpCompleteRemote, RMA, (, OTF2_RmaWinRef win, uint64_t matching_id), REFER(RMA_WIN, win))
EVENT(ThreadFork, THREADS, (, OTF2_Paradigm model, uint32_t number_of_requested_threads),
    name_task(in, OG_EVENT_FORK, OTF2_UNDEFINED_COMM, number_of_requested_threads, 0))
EVENT(ThreadJoin, THREADS, (, OTF2_Paradigm model), is(in, OG_EVENT_JOIN))
EVENT(ThreadTeamBegin, THREADS, (, OTF2_CommRef thread_team),
    name_task(in, OG_EVENT_TEAM_BEGIN, thread_team, 0, 0))
EVENT(ThreadTeamEnd, THREADS, (, OTF2_CommRef thread_team),
    name_task(in, OG_EVENT_TEAM_END, thread_team, 0, 0))
EVENT(ThreadAcquireLock, THREADS, (, OTF2_Paradigm model, uint32_t lock_id,
        uint32_t acquisition_order),)
EVENT(ThreadReleaseLock, THREADS, (, OTF2_Paradigm model, uint32_t lock_id,
        uint32_t acquisition_order),)
EVENT(ThreadTaskCreate, THREADS, (, OTF2_CommRef thread_team, uint32_t creating_thread,
        uint32_t generation_number),
    name_task(in, OG_EVENT_TASK_CREATE, thread_team, creating_thread, generation_number))
EVENT(ThreadTaskSwitch, THREADS, (, OTF2_CommRef thread_team, uint32_t creating_thread,
        uint32_t generation_number),
    name_task(in, OG_EVENT_TASK_SWITCH, thread_team, creating_thread, generation_number))
EVENT(ThreadTaskComplete, THREADS, (, OTF2_CommRef thread_team, uint32_t creating_thread,
        uint32_t generation_number),
    name_task(in, OG_EVENT_TASK_COMPLETE, thread_team, creating_thread, generation_number))
EVENT(ThreadCreate, THREADS, (, OTF2_CommRef thread_contingent, uint64_t sequence_count),
    REFER(COMM, thread_contingent))
EVENT(ThreadBegin, THREADS, (, OTF2_CommRef thread_contingent, uint64_t sequence_count),
    REFER(COMM, thread_contingent))
EVENT(ThreadWait, THREADS, (, OTF2_CommRef thread_contingent, uint64_t sequence_count),
    REFER(COMM, thread_contingent))
EVENT(ThreadEnd, THREADS, (, OTF2_CommRef thread_contingent, uint64_t sequence_count),
    REFER(COMM, thread_contingent))
EVENT(CallingContextEnter, REGIONS, (, OTF2_CallingContextRef calling_context,
        uint32_t unwind_distance),
    cross_context(in, OG_EVENT_ENTER, calling_context))
EVENT(CallingContextLeave, REGIONS, (, OTF2_CallingContextRef calling_context),
    cross_context(in, OG_EVENT_LEAVE, calling_context))
EVENT(CallingContextSample, SAMPLES, (, OTF2_CallingContextRef calling_context,
        uint32_t unwind_distance, OTF2_InterruptGeneratorRef interrupt_generator),
    REFER(CALLING_CONTEXT, calling_context);
    REFER(INTERRUPT_GENERATOR, interrupt_generator))
EVENT(IoCreateHandle, IO, (, OTF2_IoHandleRef handle, OTF2_IoAccessMode mode,
        OTF2_IoCreationFlag creation_flags, OTF2_IoStatusFlag status_flags),
    REFER(IO_HANDLE, handle))
EVENT(IoDestroyHandle, IO, (, OTF2_IoHandleRef handle), REFER(IO_HANDLE, handle))
EVENT(IoDuplicateHandle, IO, (, OTF2_IoHandleRef old_handle, OTF2_IoHandleRef new_handle,
        OTF2_IoStatusFlag status_flags),
    REFER(IO_HANDLE, old_handle);
    REFER(IO_HANDLE, new_handle))
EVENT(IoSeek, IO, (, OTF2_IoHandleRef handle, int64_t offset_request, OTF2_IoSeekOption whence,
        uint64_t offset_result),
    REFER(IO_HANDLE, handle))
EVENT(IoChangeStatusFlags, IO, (, OTF2_IoHandleRef handle, OTF2_IoStatusFlag status_flags),
    REFER(IO_HANDLE, handle))
EVENT(IoDeleteFile, IO, (, OTF2_IoParadigmRef io_paradigm, OTF2_IoFileRef file),
    REFER(IO_PARADIGM, io_paradigm);
    REFER(IO_FILE, file))
EVENT(IoOperationBegin, IO, (, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode,
        OTF2_IoOperationFlag operation_flags, uint64_t bytes_request, uint64_t matching_id),
    REFER(IO_HANDLE, handle))
EVENT(IoOperationTest, IO, (, OTF2_IoHandleRef handle, uint64_t matching_id),
    REFER(IO_HANDLE, handle))
EVENT(IoOperationIssued, IO, (, OTF2_IoHandleRef handle, uint64_t matching_id),
    REFER(IO_HANDLE, handle))
EVENT(IoOperationComplete, IO, (, OTF2_IoHandleRef handle, uint64_t bytes_result,
        uint64_t matching_id),
    REFER(IO_HANDLE, handle))
EVENT(IoOperationCancelled, IO, (, OTF2_IoHandleRef handle, uint64_t matching_id),
    REFER(IO_HANDLE, handle))
EVENT(IoAcquireLock, IO, (, OTF2_IoHandleRef handle, OTF2_LockType lock_type),
    REFER(IO_HANDLE, handle))
EVENT(IoReleaseLock, IO, (, OTF2_IoHandleRef handle, OTF2_LockType lock_type),
    REFER(IO_HANDLE, handle))
EVENT(IoTryLock, IO, (, OTF2_IoHandleRef handle, OTF2_LockType lock_type), REFER(IO_HANDLE, handle))
EVENT(ProgramBegin, NONE, (, OTF2_StringRef program_name, uint32_t number_of_arguments,
        const OTF2_StringRef *program_arguments),
    REFER(STRING, program_name);
    REFER_ALL(STRING, program_arguments, number_of_arguments))
EVENT(ProgramEnd, NONE, (, int64_t exit_status),)
EVENT(NonBlockingCollectiveRequest, MPI, (, uint64_t request_id),)
EVENT(NonBlockingCollectiveComplete, MPI, (, OTF2_CollectiveOp collective_op,
        OTF2_CommRef communicator, uint32_t root, uint64_t size_sent, uint64_t size_received,
        uint64_t request_id),
    REFER(COMM, communicator))
EVENT(CommCreate, MPI, (, OTF2_CommRef communicator), REFER(COMM, communicator))
EVENT(CommDestroy, MPI, (, OTF2_CommRef communicator), REFER(COMM, communicator))
