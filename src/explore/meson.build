explore_sources = []
