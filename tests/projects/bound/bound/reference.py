def answer():
    return 42


def shift(x):
    return x + 42
