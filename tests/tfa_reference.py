"""Run by test_crf.py under TensorFlow 2.15: the best path, its likelihood and the gradients."""

import json
import sys

import tensorflow as tf
import tensorflow_addons as tfa

answers = []
for scores, transitions in json.load(sys.stdin):
    scores, transitions = tf.Variable([scores]), tf.Variable(transitions)
    lengths = tf.constant([scores.shape[1]])
    path, _ = tfa.text.crf_decode(scores, transitions, lengths)
    with tf.GradientTape() as tape:
        likelihood, _ = tfa.text.crf_log_likelihood(scores, path, lengths, transitions)
    by_score, by_transition = map(
        tf.convert_to_tensor, tape.gradient(likelihood, [scores, transitions])
    )
    answers.append(
        [value.numpy().tolist() for value in (path[0], likelihood[0], by_score[0], by_transition)]
    )
json.dump(answers, sys.stdout)
