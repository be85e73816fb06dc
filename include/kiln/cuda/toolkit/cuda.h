// Every CUDA text already has what Kiln provides of this header.
