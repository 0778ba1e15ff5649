"""A sample payments service, and the incidents that Inquest is shown and measured on."""
