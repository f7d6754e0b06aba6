"""The engines that drive the SPIN model checker."""
