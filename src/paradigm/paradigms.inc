/* Each hook runs in this order. */
PARADIGM(og_thread_events)
PARADIGM(og_tasks_paradigm)
PARADIGM(og_teams_paradigm)
PARADIGM(og_dependences_paradigm)
