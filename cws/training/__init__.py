"""Training. Only network.py, crf.py and loop.py import Keras, and only once the data is read."""
