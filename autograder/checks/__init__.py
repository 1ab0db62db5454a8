"""Judges one answer: `engine` compares it, and `kinds` says what each kind of answer should be."""
