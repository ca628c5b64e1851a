package task

// LongestTitle is in characters.
const LongestTitle = 250
