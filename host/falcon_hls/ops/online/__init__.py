"""Online/offline Falcon-512: experimental, without a formal proof, and not standard Falcon."""
