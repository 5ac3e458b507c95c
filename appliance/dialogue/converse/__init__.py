"""The `converse` step: the LLM words the replies, and these guards decide what is said and done."""
