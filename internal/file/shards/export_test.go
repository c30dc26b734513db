package shards

// Place lets a test place tensors of gigabytes without writing them.
var Place = (*Model).place
