def write(device, site):
    raise NotImplementedError
