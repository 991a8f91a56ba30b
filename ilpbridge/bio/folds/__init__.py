"""The protein-fold study: rules about helices and strands that tell a fold from its class."""
