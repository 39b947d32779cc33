/* fann-train DATA OUTPUTS EPOCHS RATE FULL_BATCH HIDDEN...: times FANN's backpropagation with logsig units.
   DATA is in FANN's format. It prints the seconds, and writes the trained network's outputs to OUTPUTS. */
#include <floatfann.h>
#include <time.h>

int main(int argc, char **argv) {
  struct fann_train_data *data = fann_read_train_from_file(argv[1]);
  unsigned sizes[16] = {data->num_input}, layers = 1;
  for (int i = 6; i < argc && layers < 15; i++) sizes[layers++] = atoi(argv[i]);
  sizes[layers++] = data->num_output;
  struct fann *net = fann_create_standard_array(layers, sizes);
  fann_set_activation_function_hidden(net, FANN_SIGMOID);
  fann_set_activation_function_output(net, FANN_SIGMOID);
  fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
  fann_set_training_algorithm(net, atoi(argv[5]) ? FANN_TRAIN_BATCH : FANN_TRAIN_INCREMENTAL);
  fann_set_learning_rate(net, atof(argv[4]));

  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int epochs = atoi(argv[3]); epochs > 0; epochs--) fann_train_epoch(net, data);
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%g\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);

  FILE *outputs = fopen(argv[2], "wb");
  for (unsigned row = 0; row < data->num_data; row++)
    fwrite(fann_run(net, data->input[row]), sizeof(fann_type), data->num_output, outputs);
  return fclose(outputs);
}
