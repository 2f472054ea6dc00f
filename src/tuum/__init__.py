from tuum.readers import read
