package main

func Example() {
	main()
	// Output:
	// [3. 5. 7.]
	// [[2. 3.]
	//  [4. 5.]
	//  [8. 9.]]
	// [6. 7. 9.]
}
