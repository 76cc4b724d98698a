"""Methods that fine-tune or prompt a pre-trained language model."""
