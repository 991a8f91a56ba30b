% Positive examples: one fact a line.
bird(sparrow).
bird(eagle).
bird(penguin).
bird(ostrich).
bird(duck).
