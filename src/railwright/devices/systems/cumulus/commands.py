def commands(device, remedy):
    return []
