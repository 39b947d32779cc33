% Runs the exported net.m in the given folder on its rows.txt, and prints what export_test.go expects.
cd(argv(){1});
hex = @(text) sprintf('%02x', double(text));
disp(hex(net().inputs{1}));
[prediction, details] = net(load('rows.txt'));
numbers = cell2mat(struct2cell(details).');
for row = 1:rows(numbers)
  label = '';
  if iscell(prediction)
    label = hex(prediction{row});
  end
  printf('x%s%s\n', label, sprintf(' %.17g', numbers(row, :)));
end
