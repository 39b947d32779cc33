package main

func Example() {
	main()
	// Output: the restored network fits sin 2x with an MSE of 0.000
}
